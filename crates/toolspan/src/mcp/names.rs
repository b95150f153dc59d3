//! Tool names that still fit once a client has put its own prefix in front.

use foldhash::HashSet;
use xxhash_rust::xxh64::xxh64;

use crate::tool::cut_name;

/// VS Code has the least room: it cuts a name at 64 characters, of which its prefix takes up to 18.
const LONGEST: usize = 46;
const HASH_DIGITS: usize = 4;

/// The name to serve for each of `names`, which are tools' names. One that fits is kept. A longer one becomes its first
/// words and a hash of all of it, so it stays the same when other tools come and go.
pub fn fitted_names(names: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = HashSet::default();
    if names.iter().any(|name| name.len() > LONGEST) {
        taken.extend(names.iter().map(|name| name.to_string()));
    }
    let mut fitted = Vec::with_capacity(names.len());
    for name in names {
        let fits = name.len() <= LONGEST || !name.is_ascii();
        fitted.push(if fits { name.to_string() } else { shortened(name, &mut taken) });
    }
    fitted
}

fn shortened(name: &str, taken: &mut HashSet<String>) -> String {
    let mut seed = 0;
    loop {
        // After a clash the hash is longer, so that there are always names left.
        let digits = if seed == 0 { HASH_DIGITS } else { 2 * HASH_DIGITS };
        let hash = format!("{:016x}", xxh64(name.as_bytes(), seed));
        let candidate = format!("{}_{}", cut_name(name, LONGEST - 1 - digits), &hash[..digits]);
        if taken.insert(candidate.clone()) {
            return candidate;
        }
        seed += 1;
    }
}
