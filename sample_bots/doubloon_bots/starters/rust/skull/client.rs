//! Skull's cards, view and moves. Seats count clockwise from 0, and rounds from 1.
#![allow(dead_code)]

use std::fmt;
use std::str::FromStr;

use crate::protocol::{self, parse, Bot, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Card {
    Flower,
    Skull,
}

impl FromStr for Card {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name {
            "flower" => Ok(Card::Flower),
            "skull" => Ok(Card::Skull),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Card::Skull { "skull" } else { "flower" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Place(Card),
    /// Offers to turn this many cards.
    Bid(usize),
    Pass,
    /// Turns the top card of this seat's stack.
    Flip(usize),
    Discard(Card),
}

impl FromStr for Move {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name.split_once(' ').unwrap_or((name, "")) {
            ("place", card) => card.parse().map(Move::Place),
            ("bid", cards) => cards.parse().map(Move::Bid).map_err(|_| ()),
            ("pass", "") => Ok(Move::Pass),
            ("flip", seat) => seat.parse().map(Move::Flip).map_err(|_| ()),
            ("discard", card) => card.parse().map(Move::Discard),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Move::Place(card) => write!(f, "place {card}"),
            Move::Bid(cards) => write!(f, "bid {cards}"),
            Move::Pass => write!(f, "pass"),
            Move::Flip(seat) => write!(f, "flip {seat}"),
            Move::Discard(card) => write!(f, "discard {card}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Place a first card.
    Prepare,
    /// Place another card, or open the bidding.
    Add,
    /// Raise or pass.
    Bid,
    /// Choose whose card to turn.
    Flip,
    /// Choose which card to give up.
    Discard,
}

impl FromStr for Phase {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name {
            "prepare" => Ok(Phase::Prepare),
            "add" => Ok(Phase::Add),
            "bid" => Ok(Phase::Bid),
            "flip" => Ok(Phase::Flip),
            "discard" => Ok(Phase::Discard),
            _ => Err(()),
        }
    }
}

/// What every seat saw of a finished round. Its lists are like those of `View`.
#[derive(Clone, Debug)]
pub struct PastRound {
    pub starter: usize,
    pub stack_sizes: Vec<usize>,
    pub calls: Vec<usize>,
    pub called_by: Vec<usize>,
    pub turned_cards: Vec<Card>,
    pub turned_from: Vec<usize>,
}

impl PastRound {
    fn new(line: &str) -> Self {
        let words = &mut line.split(' ');
        Self {
            starter: words.next().map_or(0, parse),
            stack_sizes: take_list(words),
            calls: take_list(words),
            called_by: take_list(words),
            turned_cards: take_list(words),
            turned_from: take_list(words),
        }
    }
}

/// Reads a length, and then that many items.
fn take_list<'a, T: FromStr>(words: &mut impl Iterator<Item = &'a str>) -> Vec<T> {
    let length = words.next().map_or(0, parse);
    words.take(length).map(parse).collect()
}

/// All that the seat may know.
#[derive(Clone, Debug)]
pub struct View {
    pub phase: Phase,
    pub seat: usize,
    pub round: usize,
    /// The seat that started this round.
    pub starter: usize,
    /// The seat's cards that are not on its stack.
    pub hand: Vec<Card>,
    /// The cards that the seat has placed in this round, bottom first.
    pub my_stack: Vec<Card>,
    /// How many cards each seat has placed in this round.
    pub stack_sizes: Vec<usize>,
    /// By seat. A seat with none is out.
    pub cards_owned: Vec<usize>,
    /// Each seat's successful challenges.
    pub scores: Vec<usize>,
    /// This round's bids in order, with 0 for a pass.
    pub calls: Vec<usize>,
    /// The seat that made each of `calls`.
    pub called_by: Vec<usize>,
    /// The cards turned in this round, in order.
    pub turned_cards: Vec<Card>,
    /// The seat whose stack each of `turned_cards` came from.
    pub turned_from: Vec<usize>,
    pub past_rounds: Vec<PastRound>,
    pub legal_moves: Vec<Move>,
    /// The seconds for this move.
    pub move_time: f64,
    /// The seconds that are left for moves that run over.
    pub time_bank: f64,
}

impl View {
    pub fn new(request: &Message) -> Self {
        Self {
            phase: parse(request.text("phase")),
            seat: request.value("seat"),
            round: request.value("round"),
            starter: request.value("starter"),
            hand: request.list("hand"),
            my_stack: request.list("my_stack"),
            stack_sizes: request.list("stack_sizes"),
            cards_owned: request.list("cards_owned"),
            scores: request.list("scores"),
            calls: request.list("calls"),
            called_by: request.list("called_by"),
            turned_cards: request.list("turned_cards"),
            turned_from: request.list("turned_from"),
            past_rounds: request.all("past_round").map(PastRound::new).collect(),
            legal_moves: request.all("legal").map(parse).collect(),
            move_time: request.value("move_time"),
            time_bank: request.value("time_bank"),
        }
    }

    /// Returns this round's highest bid, or 0 if there is none.
    pub fn high_bid(&self) -> usize {
        self.calls.iter().copied().max().unwrap_or(0)
    }
}

/// A bot's decisions.
pub trait Strategy: Bot {
    /// Returns one of `view.legal_moves`.
    fn choose_move(&mut self, view: &View) -> Move;
}

/// Plays Skull, with a new `B` for each game.
pub fn run<B: Strategy>() {
    protocol::run::<B>("skull", |bot, request| bot.choose_move(&View::new(request)).to_string());
}
