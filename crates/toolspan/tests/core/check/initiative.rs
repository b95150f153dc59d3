//! The OpenAPI Initiative's own test documents, where a copy lies beside the repository.

use std::fs;

use toolspan::Severity;

use super::check;
use crate::support::repository;

#[test]
fn finds_an_error_in_each_invalid_document_and_in_no_valid_one() {
    let folder = repository().join("../shared/specs/oai");
    if !folder.is_dir() {
        return eprintln!("skipped: there is no {}", folder.display());
    }
    for (verdict, count) in [("pass", 85), ("fail", 44)] {
        let versions = fs::read_dir(folder.join(verdict)).unwrap();
        let files: Vec<_> =
            versions.flat_map(|version| fs::read_dir(version.unwrap().path()).unwrap()).collect();
        assert_eq!(files.len(), count);
        for path in files.into_iter().map(|file| file.unwrap().path()) {
            let findings = check(&fs::read_to_string(&path).unwrap());
            let has_error = findings.iter().any(|finding| finding.severity == Severity::Error);
            assert_eq!(has_error, verdict == "fail", "{}: {findings:#?}", path.display());
        }
    }
}
