//! A simple Skull King bot to improve on. It bids its strong cards, and then always plays its best card.

mod client;
mod protocol;
mod rules;

use client::{Card, Strategy, Suit, View};
use protocol::{Bot, Setup};

/// Returns 0 for an Escape, 1 to 14 for a plain suit, 15 to 28 for black, and more for a character.
fn strength(card: Card) -> u8 {
    match card {
        Card::SkullKing => 50,
        Card::Pirate(_) | Card::Tigress | Card::TigressAsPirate => 40,
        Card::Mermaid => 30,
        Card::Numbered(Suit::Black, number) => number + 14,
        Card::Numbered(_, number) => number,
        _ => 0,
    }
}

/// Plays one seat in one game. Keep anything that you want to remember in its fields.
struct MyBot {
    strong: f64,
}

impl Bot for MyBot {
    fn new(setup: Setup) -> Self {
        Self { strong: setup.param("strong", 22.0) }
    }
}

impl Strategy for MyBot {
    fn bid(&mut self, view: &View) -> i32 {
        view.hand.iter().filter(|&&card| f64::from(strength(card)) >= self.strong).count() as i32
    }

    fn play(&mut self, view: &View) -> Card {
        *view.legal_cards.iter().max_by_key(|&&card| strength(card)).expect("some card is always legal")
    }
}

fn main() {
    client::run::<MyBot>();
}

#[cfg(test)]
mod tests {
    use super::*;
    use protocol::Message;

    #[test]
    fn it_bids_nothing_on_weak_cards() {
        let view = View::new(&Message::new("hand green-2 yellow-3 escape"));
        assert_eq!(MyBot::new(Setup::default()).bid(&view), 0);
    }

    #[test]
    fn it_takes_a_trick_that_it_needs() {
        let view = View::new(&Message::new(
            "seat 1
             scores 0 0 0 0
             bids 0 1 0 1
             hand green-2 pirate
             played_cards green-14
             legal green-2
             legal pirate",
        ));
        let card = MyBot::new(Setup::default()).play(&view);
        assert_eq!(rules::judge_trick(&[view.trick(), &[card]].concat()).winner, Some(1));
    }
}
