//! The rules of one match. They use no floats, no hash maps and no clock.

use orion_plugin_sdk::{PluginError, Value, json, serde_json};
use serde::{Deserialize, Serialize};

const MOST_SEATS: usize = 4;
const MOST_TREES: usize = 8;
const MOST_FRUIT: u64 = 9;
const MOST_GOAL: u64 = 1000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub id: String,
    pub players: usize,
    trees: usize,
    goal: u64,
}

/// What the replay keeps of a seat's action: a tree, or nothing.
pub type Move = Option<usize>;

/// Everything that changes as a match is played. What is not here is gone by the next turn.
#[derive(Serialize, Deserialize)]
pub struct Match {
    pub board: Board,
    pub scores: Vec<u64>,
    random: u64,
    fruit: Vec<u64>,
    picks: Vec<Move>,
}

impl Match {
    /// Checks a board, and sets up turn zero.
    pub fn open(board: &Value, seed: u64) -> Result<Self, PluginError> {
        let refuse = |why: String| PluginError::caller_input("MAP_BAD_SHAPE", why);
        let board: Board = serde_json::from_value(board.clone()).map_err(|e| refuse(e.to_string()))?;
        if !(2..=MOST_SEATS).contains(&board.players)
            || !(2..=MOST_TREES).contains(&board.trees)
            || !(1..=MOST_GOAL).contains(&board.goal)
        {
            return Err(refuse(format!(
                "a board has 2 to {MOST_SEATS} players, 2 to {MOST_TREES} trees and a goal of 1 to {MOST_GOAL}"
            )));
        }
        let mut opened = Self {
            scores: vec![0; board.players],
            random: seed,
            fruit: vec![0; board.trees],
            picks: vec![None; board.players],
            board,
        };
        opened.grow();
        Ok(opened)
    }

    /// Reads an action, which may be any JSON at all. It must also read what `Move` serialises to.
    pub fn read_move(&self, action: &Value) -> Move {
        let tree = usize::try_from(action.as_u64()?).ok()?;
        (tree < self.fruit.len()).then_some(tree)
    }

    /// Says what is wrong with a seat's action, if anything, and whether that is a strike.
    pub fn fault(&self, _seat: usize, action: &Value) -> Option<(String, bool)> {
        let last = self.fruit.len() - 1;
        self.read_move(action).is_none().then(|| (format!("an action is a tree's number, from 0 to {last}"), true))
    }

    /// Plays one turn, and says why the match is over if it is. The order of the phases is the rules.
    pub fn step(&mut self, moves: &[Move]) -> Option<&'static str> {
        self.picks = moves.to_vec();
        self.pick();
        self.grow();
        self.scores.iter().any(|&score| score >= self.board.goal).then_some("goal")
    }

    fn pick(&mut self) {
        for (seat, pick) in self.picks.iter().enumerate() {
            let crowd = self.picks.iter().filter(|other| *other == pick).count();
            if let (Some(tree), 1) = (*pick, crowd) {
                self.scores[seat] += std::mem::take(&mut self.fruit[tree]);
            }
        }
    }

    fn grow(&mut self) {
        for fruit in &mut self.fruit {
            *fruit = MOST_FRUIT.min(*fruit + splitmix(&mut self.random) % 3);
        }
    }

    /// What one seat may know. The generator stays out of it.
    pub fn view(&self, seat: usize) -> Value {
        let mut fruit = self.fruit.clone();
        fruit.resize(MOST_TREES, 0);
        json!({
            "fruit": fruit,
            "open": Vec::from_iter(0..self.fruit.len()),
            "mine": self.scores[seat],
            "theirs": ([&self.scores[seat + 1..], &self.scores[..seat]].concat()),
            "goal": self.board.goal,
        })
    }

    /// What viewer/viewer.js draws.
    pub fn frame(&self) -> Value {
        let picks = self.picks.iter().map(|pick| pick.map_or(-1, |tree| tree as i64));
        json!({"fruit": self.fruit, "picks": Vec::from_iter(picks)})
    }
}

fn splitmix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

// These test the rules. `rung cartridge test` tests the contract.
#[cfg(test)]
mod tests {
    use super::*;

    fn play(moves: [Move; 2]) -> (Vec<u64>, Option<&'static str>) {
        let mut grove = Match::open(&json!({"id": "test", "players": 2, "trees": 3, "goal": 6}), 1).unwrap();
        grove.fruit = vec![1, 5, 9];
        let ending = grove.step(&moves);
        (grove.scores, ending)
    }

    #[test]
    fn pickers_who_are_alone_take_all() {
        assert_eq!(play([Some(0), Some(1)]), (vec![1, 5], None));
    }

    #[test]
    fn a_crowd_gets_nothing() {
        assert_eq!(play([Some(2), Some(2)]), (vec![0, 0], None));
    }

    #[test]
    fn the_goal_ends_the_match() {
        assert_eq!(play([None, Some(2)]), (vec![0, 9], Some("goal")));
    }
}
