//! Writes the upper half of each single-byte charset as a Rust table.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use encoding_rs::Encoding;

const NAMES: &str = "IBM866 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 \
    ISO-8859-8-I ISO-8859-10 ISO-8859-13 ISO-8859-14 ISO-8859-15 ISO-8859-16 KOI8-R KOI8-U macintosh windows-874 \
    windows-1250 windows-1251 windows-1252 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 \
    windows-1258 x-mac-cyrillic x-user-defined";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let upper_half: Vec<u8> = (0x80..=0xff).collect();
    let mut rows = String::new();
    for name in NAMES.split(' ') {
        let encoding = Encoding::for_label(name.as_bytes()).ok_or(name)?;
        let (characters, _) = encoding.decode_without_bom_handling(&upper_half);
        writeln!(rows, "({:?}, {characters:?}),", encoding.name())?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("single_byte.rs"), format!("&[{rows}]"))?)
}
