//! A simple Skull bot to improve on. It bids up to one more than its own flowers, and never bluffs.

mod client;
mod protocol;

use client::{Card, Move, Phase, Strategy, View};
use protocol::{Bot, Random, Setup};

/// Returns the bid that is sure to succeed, given that a challenger turns its own stack first.
fn safe_bid(view: &View) -> usize {
    if view.my_stack.contains(&Card::Skull) {
        0
    } else {
        view.my_stack.len()
    }
}

/// Plays one seat in one game. Keep anything that you want to remember in its fields.
struct MyBot {
    daring: f64,
    random: Random,
}

impl Bot for MyBot {
    fn new(setup: Setup) -> Self {
        Self { daring: setup.param("daring", 1.0), random: setup.random }
    }
}

impl Strategy for MyBot {
    fn choose_move(&mut self, view: &View) -> Move {
        let (safe, high_bid) = (safe_bid(view), view.high_bid());
        match view.phase {
            Phase::Prepare => Move::Place(self.random.choose(&view.hand)),
            Phase::Add if safe > 0 || view.hand.is_empty() => Move::Bid(1),
            Phase::Add => Move::Place(view.hand[0]),
            Phase::Bid if safe > 0 && (high_bid as f64) < safe as f64 + self.daring => Move::Bid(high_bid + 1),
            Phase::Bid => Move::Pass,
            Phase::Flip | Phase::Discard => self.random.choose(&view.legal_moves),
        }
    }
}

fn main() {
    client::run::<MyBot>();
}

#[cfg(test)]
mod tests {
    use super::*;
    use protocol::Message;

    fn move_for(request: &str) -> Move {
        MyBot::new(Setup::default()).choose_move(&View::new(&Message::new(request)))
    }

    #[test]
    fn it_does_not_raise_over_its_own_skull() {
        assert_eq!(move_for("phase bid\nmy_stack skull\ncalls 1"), Move::Pass);
    }

    #[test]
    fn it_raises_over_its_own_flowers() {
        assert_eq!(move_for("phase bid\nmy_stack flower flower\ncalls 1"), Move::Bid(2));
    }
}
