//! Answers one view with what it finds in its working folder.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    io::stdin().read_line(&mut String::new())?;
    let text = fs::read_to_string("tables/book.txt")?;
    let refused = fs::write("notes.txt", "").is_err_and(|e| e.kind() == io::ErrorKind::ReadOnlyFilesystem);
    let listed = fs::read_dir(".")?.count();
    println!("{} {} {listed} {}", &text[2..], u8::from(refused), env::args().last().unwrap());
    Ok(())
}
