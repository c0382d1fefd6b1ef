//! A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//!
//! To make it better: look at what your rival could answer, and leave it few moves.
//! `eprintln!` writes to your log.

use serde_json::{from_value, Result, Value};

type Square = (i32, i32); // (row, col)

/// How many discs a move turns.
fn turned((row, col): Square, mine: &[Square], theirs: &[Square]) -> i32 {
    let mut count = 0;
    for down in -1..=1 {
        for right in -1..=1 {
            let mut steps = 1;
            while theirs.contains(&(row + steps * down, col + steps * right)) {
                steps += 1;
            }
            if mine.contains(&(row + steps * down, col + steps * right)) {
                count += steps - 1;
            }
        }
    }
    count
}

/// A corner can never be turned. A disc beside one lets the rival take it.
fn place_worth((row, col): Square) -> i32 {
    match row.min(7 - row).max(col.min(7 - col)) {
        0 => 100,
        1 => -100,
        _ => 0,
    }
}

/// Returns one of `view["legal"]`.
fn act(view: &Value) -> Result<Value> {
    let mine: Vec<Square> = from_value(view["mine"].clone())?;
    let theirs: Vec<Square> = from_value(view["theirs"].clone())?;
    let (mut choice, mut best) = (Value::Null, i32::MIN);
    for action in from_value::<Vec<Value>>(view["legal"].clone())? {
        let square = (from_value(action["row"].clone())?, from_value(action["col"].clone())?);
        let worth = place_worth(square) + turned(square, &mine, &theirs);
        if worth > best {
            (choice, best) = (action, worth);
        }
    }
    Ok(choice)
}

/// Reads one view on each line, and writes one action on each line.
fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        println!("{}", act(&serde_json::from_str(&line?)?)?);
    }
    Ok(())
}
