//! A Light Cycles bot. It turns toward the most room, and rides straight on if it can.
//!
//! To make it better: keep off the squares that a rival may take next (`view["foes"]`), and try to cut rivals off.
//! `eprintln!` writes to your log.

use serde_json::{from_value, json, Result, Value};

const STEPS: [(&str, i32, i32); 4] = [("N", -1, 0), ("E", 0, 1), ("S", 1, 0), ("W", 0, -1)];

struct Arena {
    rows: i32,
    cols: i32,
    blocked: Vec<bool>, // by row * cols + col
}

impl Arena {
    fn read(view: &Value) -> Result<Arena> {
        let (rows, cols) = from_value(view["size"].clone())?;
        // [value, run, value, run, ...] covers the arena row by row.
        let rle: Vec<usize> = from_value(view["blocked"]["rle"].clone())?;
        let blocked = rle.chunks(2).flat_map(|pair| vec![pair[0] == 1; pair[1]]).collect();
        Ok(Arena { rows, cols, blocked })
    }

    /// Blocks the free squares that can be reached by riding to one, and counts them. This is a flood fill.
    fn fill(&mut self, row: i32, col: i32) -> i32 {
        let square = (row * self.cols + col) as usize;
        if row < 0 || row >= self.rows || col < 0 || col >= self.cols || self.blocked[square] {
            return 0;
        }
        self.blocked[square] = true;
        let mut count = 1;
        for (_, down, right) in STEPS {
            count += self.fill(row + down, col + right);
        }
        count
    }
}

/// Returns a list with one order.
fn act(view: &Value) -> Result<Value> {
    let (row, col): (i32, i32) = from_value(view["mine"][0].clone())?;
    let (mut order, mut best) = ("-", 0);
    for (direction, down, right) in STEPS {
        let mut worth = 2 * Arena::read(view)?.fill(row + down, col + right);
        if view["heading"] == direction {
            worth += 1; // This only breaks a tie.
        }
        if worth > best {
            (order, best) = (direction, worth);
        }
    }
    Ok(json!([order]))
}

/// Reads one view on each line, and writes one action on each line.
fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        println!("{}", act(&serde_json::from_str(&line?)?)?);
    }
    Ok(())
}
