//! A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//!
//! To make it better: look at what your rival could answer, and leave it few moves.
//! `eprintln!` writes to your log.

use serde_json::{from_value, Result, Value};
use std::collections::HashMap;

/// "mine", "theirs" or "empty", by (row, col). Holes are left out.
type Board = HashMap<(i32, i32), &'static str>;

/// The last four directions are the first four, backwards.
const DIRECTIONS: [(i32, i32); 8] = [(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)];

fn read_board(view: &Value) -> Result<Board> {
    let mut board: Board = (0..64).map(|n| ((n / 8, n % 8), "empty")).collect();
    for key in ["mine", "theirs", "holes"] {
        for square in from_value::<Vec<(i32, i32)>>(view[key].clone())? {
            board.insert(square, key);
        }
    }
    board.retain(|_, what| *what != "holes");
    Ok(board)
}

/// A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too.
fn is_corner(board: &Board, row: i32, col: i32) -> bool {
    DIRECTIONS[..4].iter().all(|(down, right)| {
        !board.contains_key(&(row + down, col + right)) || !board.contains_key(&(row - down, col - right))
    })
}

/// What we think of a move. A disc beside an empty corner lets the rival take it.
fn worth(board: &Board, row: i32, col: i32) -> i32 {
    let (mut turned, mut place) = (0, 0);
    for (down, right) in DIRECTIONS {
        let ahead = |steps: i32| board.get(&(row + steps * down, col + steps * right)).copied();
        if ahead(1) == Some("empty") && is_corner(board, row + down, col + right) {
            place = -100;
        }
        let mut steps = 1;
        while ahead(steps) == Some("theirs") {
            steps += 1;
        }
        if ahead(steps) == Some("mine") {
            turned += steps - 1;
        }
    }
    turned + if is_corner(board, row, col) { 100 } else { place }
}

/// Returns one of `view["legal"]`.
fn act(view: &Value) -> Result<Value> {
    let board = read_board(view)?;
    let (mut choice, mut best) = (Value::Null, i32::MIN);
    for action in from_value::<Vec<Value>>(view["legal"].clone())? {
        let value = worth(&board, from_value(action["row"].clone())?, from_value(action["col"].clone())?);
        if value > best {
            (choice, best) = (action, value);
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
