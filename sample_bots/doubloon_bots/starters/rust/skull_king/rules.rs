//! The rules that a search needs: the legal cards, who takes a trick, and what a round scores.
#![allow(dead_code)]

use std::cmp::Reverse;

use crate::client::{Card, Scoring, Suit};

/// Returns the suit that must be followed. Escapes and Loot pass the lead to the next card.
pub fn suit_to_follow(trick: &[Card]) -> Option<Suit> {
    trick.iter().find(|card| !card.escapes())?.suit()
}

/// Returns the cards that may be played to a trick, sorted and distinct, with the Tigress declared both ways.
pub fn legal_cards(hand: &[Card], trick: &[Card]) -> Vec<Card> {
    let required = suit_to_follow(trick).filter(|&suit| hand.iter().any(|card| card.suit() == Some(suit)));
    let mut legal = Vec::new();
    for &card in hand {
        match (card, required) {
            (Card::Tigress, _) => legal.extend([Card::TigressAsEscape, Card::TigressAsPirate]),
            (Card::Numbered(suit, _), Some(required)) if suit != required => {}
            _ => legal.push(card),
        }
    }
    legal.sort_unstable();
    legal.dedup();
    legal
}

/// How a trick ends. Positions count from 0 in order of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrickResult {
    /// `None` if the trick is destroyed.
    pub winner: Option<usize>,
    pub next_leader: usize,
    pub bonus: i32,
}

/// Judges one or more cards in order of play, with any Tigress declared. The trick may be unfinished.
pub fn judge_trick(trick: &[Card]) -> TrickResult {
    let taken_by = |winner, bonus| TrickResult { winner: Some(winner), next_leader: winner, bonus };
    let best = strongest(trick);
    match trick.iter().rfind(|card| matches!(card, Card::Kraken | Card::WhiteWhale)) {
        None => taken_by(best, bonus_for_fourteens(trick) + bonus_for_captures(trick[best], trick)),
        Some(Card::WhiteWhale) if trick.iter().any(|card| card.number().is_some()) => {
            taken_by(first_highest(trick, Card::number), bonus_for_fourteens(trick))
        }
        Some(_) => TrickResult { winner: None, next_leader: best, bonus: 0 },
    }
}

/// Returns the position of the card that would win if there were no Kraken and no White Whale.
fn strongest(trick: &[Card]) -> usize {
    let first_suit = trick.iter().find_map(|card| card.suit());
    first_highest(trick, |card| match card {
        Card::Mermaid if trick.contains(&Card::SkullKing) => 70,
        Card::SkullKing => 60,
        Card::Pirate(_) | Card::TigressAsPirate => 50,
        Card::Mermaid => 40,
        Card::Numbered(Suit::Black, number) => 20 + number,
        Card::Numbered(suit, number) if Some(suit) == first_suit => 1 + number,
        Card::Kraken | Card::WhiteWhale => 0,
        _ => 1,
    })
}

/// Returns the position of the first card that has the highest rank.
fn first_highest<R: Ord>(cards: &[Card], rank: impl Fn(Card) -> R) -> usize {
    (0..cards.len()).min_by_key(|&position| Reverse(rank(cards[position]))).expect("the trick is empty")
}

fn bonus_for_fourteens(trick: &[Card]) -> i32 {
    let bonus = |card: &Card| match card {
        Card::Numbered(Suit::Black, 14) => 20,
        Card::Numbered(_, 14) => 10,
        _ => 0,
    };
    trick.iter().map(bonus).sum()
}

fn bonus_for_captures(taker: Card, trick: &[Card]) -> i32 {
    match taker {
        Card::Mermaid if trick.contains(&Card::SkullKing) => 40,
        Card::SkullKing => 30 * trick.iter().filter(|card| card.is_pirate()).count() as i32,
        _ if taker.is_pirate() => 20 * trick.iter().filter(|&&card| card == Card::Mermaid).count() as i32,
        _ => 0,
    }
}

/// One seat's round.
#[derive(Clone, Copy, Debug, Default)]
pub struct Round {
    pub cards_dealt: i32,
    pub bid: i32,
    pub tricks: i32,
    pub bonus: i32,
    pub cannonball: bool,
    pub wager: i32,
    /// The seat's Loot alliances in which both bids were exact.
    pub alliances: i32,
}

/// Returns the seat's points for the round.
pub fn round_score(round: Round, scoring: Scoring) -> i32 {
    let Round { cards_dealt, bid, tricks, bonus, cannonball, wager, alliances } = round;
    let off_by = (bid - tricks).abs();
    let points = match (scoring, off_by) {
        (Scoring::Classic, 0) if bid == 0 => 10 * cards_dealt,
        (Scoring::Classic, _) if bid == 0 => -10 * cards_dealt,
        (Scoring::Classic, 0) => 20 * bid + bonus,
        (Scoring::Classic, _) => -10 * off_by,
        (Scoring::Rascal, 0) if cannonball => 15 * cards_dealt + bonus,
        (Scoring::Rascal, 0) => 10 * cards_dealt + bonus,
        (Scoring::Rascal, 1) if !cannonball => (10 * cards_dealt + bonus) / 2,
        (Scoring::Rascal, _) => 0,
    };
    let stake = if off_by == 0 { wager } else { -wager };
    points + stake + 20 * alliances
}
