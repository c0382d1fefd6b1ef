//! An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.
//!
//! To make it better: send only one ant to each food, and stay out of fights that you would lose (`view["foes"]`).
//! `eprintln!` writes to your log.

use serde_json::{from_value, json, Result, Value};
use std::collections::{HashSet, VecDeque};

const FAR: usize = usize::MAX;

/// The bot lasts the whole match, so it can remember. A square is one number here: row * cols + col.
#[derive(Default)]
struct Bot {
    rows: usize,
    cols: usize,
    seen: Vec<bool>,
}

/// Reads [value, run, value, run, ...], which covers the board row by row.
fn read_grid(rle: &Value) -> Result<Vec<bool>> {
    let rle: Vec<usize> = from_value(rle.clone())?;
    Ok(rle.chunks(2).flat_map(|pair| vec![pair[0] == 1; pair[1]]).collect())
}

impl Bot {
    /// Reads a list of [row, col].
    fn read_squares(&self, places: &Value) -> Result<Vec<usize>> {
        let places: Vec<(usize, usize)> = from_value(places.clone())?;
        Ok(places.iter().map(|(row, col)| row * self.cols + col).collect())
    }

    /// The squares to the north, east, south and west. The board wraps at its edges.
    fn neighbours(&self, square: usize) -> [usize; 4] {
        let (rows, cols) = (self.rows, self.cols);
        let (row, col) = (square / cols, square % cols);
        [(row + rows - 1, col), (row, col + 1), (row + 1, col), (row, col + cols - 1)]
            .map(|(row, col)| row % rows * cols + col % cols)
    }

    /// How many steps each square is from the nearest goal. This is a breadth-first search.
    fn distances(&self, goals: Vec<usize>, water: &[bool]) -> Vec<usize> {
        let mut distance = vec![FAR; water.len()];
        for &goal in &goals {
            distance[goal] = 0;
        }
        let mut queue = VecDeque::from(goals);
        while let Some(square) = queue.pop_front() {
            for near in self.neighbours(square) {
                if distance[near] == FAR && !water[near] {
                    distance[near] = distance[square] + 1;
                    queue.push_back(near);
                }
            }
        }
        distance
    }

    /// The squares that are worth walking to.
    fn goals(&mut self, view: &Value, water: &[bool]) -> Result<Vec<usize>> {
        let mut squares = self.read_squares(&view["food"])?;
        for (row, col, owner) in from_value::<Vec<(usize, usize, usize)>>(view["hills"].clone())? {
            if owner != 0 {
                squares.push(row * self.cols + col);
            }
        }
        if !self.seen.contains(&false) {
            self.seen = vec![false; water.len()]; // Explore it all again.
        }
        for (square, visible) in read_grid(&view["vis"]["rle"])?.into_iter().enumerate() {
            self.seen[square] |= visible || water[square];
            if !self.seen[square] {
                squares.push(square);
            }
        }
        Ok(squares)
    }

    /// Returns an order for each ant of `view["mine"]`.
    fn act(&mut self, view: &Value) -> Result<Value> {
        (self.rows, self.cols) = from_value(view["size"].clone())?;
        let water = read_grid(&view["water"]["rle"])?;
        let goals = self.goals(view, &water)?;
        let distance = self.distances(goals, &water);

        // Food is in the way, and two ants on one square both die.
        let ants = self.read_squares(&view["mine"])?;
        let mut taken: HashSet<usize> = ants.iter().copied().collect();
        taken.extend(self.read_squares(&view["food"])?);

        let mut orders = Vec::new();
        for ant in ants {
            let (mut order, mut target, mut best) = ("-", ant, FAR);
            for (direction, near) in ["N", "E", "S", "W"].into_iter().zip(self.neighbours(ant)) {
                if !taken.contains(&near) && distance[near] < best {
                    (order, target, best) = (direction, near, distance[near]);
                }
            }
            taken.remove(&ant);
            taken.insert(target);
            orders.push(order);
        }
        Ok(json!(orders))
    }
}

/// Reads one view on each line, and writes one action on each line.
fn main() -> std::io::Result<()> {
    let mut bot = Bot::default();
    for line in std::io::stdin().lines() {
        println!("{}", bot.act(&serde_json::from_str(&line?)?)?);
    }
    Ok(())
}
