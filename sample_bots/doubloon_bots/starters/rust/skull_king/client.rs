//! Skull King's cards, view and decisions. Seats count clockwise from 0, and rounds from 1.
#![allow(dead_code)]

use std::fmt;
use std::str::FromStr;

use crate::protocol::{self, Bot, Message};

/// Black is trump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    Green,
    Yellow,
    Purple,
    Black,
}

/// The Pirates have names only with the rule `pirate_abilities`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PirateName {
    Rosie,
    Bendt,
    Rascal,
    Juanita,
    Harry,
}

/// Cards compare in the order of a sorted hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Card {
    Numbered(Suit, u8),
    Escape,
    Loot,
    Mermaid,
    Pirate(Option<PirateName>),
    /// The Tigress in a hand. She is played as one of the next two.
    Tigress,
    TigressAsEscape,
    TigressAsPirate,
    SkullKing,
    Kraken,
    WhiteWhale,
}

const SUITS: [(&str, Suit); 4] =
    [("green", Suit::Green), ("yellow", Suit::Yellow), ("purple", Suit::Purple), ("black", Suit::Black)];

const SPECIAL_CARDS: [(&str, Card); 15] = [
    ("escape", Card::Escape),
    ("loot", Card::Loot),
    ("mermaid", Card::Mermaid),
    ("pirate", Card::Pirate(None)),
    ("pirate:rosie", Card::Pirate(Some(PirateName::Rosie))),
    ("pirate:bendt", Card::Pirate(Some(PirateName::Bendt))),
    ("pirate:rascal", Card::Pirate(Some(PirateName::Rascal))),
    ("pirate:juanita", Card::Pirate(Some(PirateName::Juanita))),
    ("pirate:harry", Card::Pirate(Some(PirateName::Harry))),
    ("tigress", Card::Tigress),
    ("tigress:escape", Card::TigressAsEscape),
    ("tigress:pirate", Card::TigressAsPirate),
    ("skull-king", Card::SkullKing),
    ("kraken", Card::Kraken),
    ("white-whale", Card::WhiteWhale),
];

impl Card {
    pub fn suit(self) -> Option<Suit> {
        match self {
            Card::Numbered(suit, _) => Some(suit),
            _ => None,
        }
    }

    pub fn number(self) -> Option<u8> {
        match self {
            Card::Numbered(_, number) => Some(number),
            _ => None,
        }
    }

    pub fn is_pirate(self) -> bool {
        matches!(self, Card::Pirate(_) | Card::TigressAsPirate)
    }

    /// Returns whether the card acts as an Escape, as Loot does too.
    pub fn escapes(self) -> bool {
        matches!(self, Card::Escape | Card::Loot | Card::TigressAsEscape)
    }
}

impl FromStr for Card {
    type Err = ();

    /// Reads a name such as "green-7", "pirate" or "tigress:escape".
    fn from_str(name: &str) -> Result<Self, ()> {
        if let Some(&(_, card)) = SPECIAL_CARDS.iter().find(|entry| entry.0 == name) {
            return Ok(card);
        }
        let (suit, number) = name.split_once('-').ok_or(())?;
        let &(_, suit) = SUITS.iter().find(|entry| entry.0 == suit).ok_or(())?;
        Ok(Card::Numbered(suit, number.parse().map_err(|_| ())?))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Card::Numbered(suit, number) => write!(f, "{}-{number}", SUITS[suit as usize].0),
            card => f.write_str(SPECIAL_CARDS.iter().find(|entry| entry.1 == card).ok_or(fmt::Error)?.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    Classic,
    Rascal,
}

/// The variants that are in use.
#[derive(Clone, Debug)]
pub struct Rules {
    pub scoring: Scoring,
    pub cannonball: bool,
    pub kraken: bool,
    pub white_whale: bool,
    pub loot: bool,
    pub pirate_abilities: bool,
    /// The hand size of each round.
    pub rounds: Vec<i32>,
}

impl Rules {
    /// Reads the rules from `Setup::settings`.
    pub fn new(settings: &Message) -> Self {
        let is_on = |keyword| settings.text(keyword) == "1";
        let is_rascal = settings.text("rule scoring") == "rascal";
        Self {
            scoring: if is_rascal { Scoring::Rascal } else { Scoring::Classic },
            cannonball: is_on("rule cannonball"),
            kraken: is_on("rule kraken"),
            white_whale: is_on("rule white_whale"),
            loot: is_on("rule loot"),
            pirate_abilities: is_on("rule pirate_abilities"),
            rounds: settings.list("rule rounds"),
        }
    }
}

/// All that the seat may know. With two seats, Graybeard plays as seat 2 but is in no list that is by seat.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub seat: usize,
    pub round: usize,
    pub cards_dealt: i32,
    /// The seat that leads the trick in progress, or else the next trick.
    pub leader: usize,
    pub hand: Vec<Card>,
    /// The choices when a card is asked for.
    pub legal_cards: Vec<Card>,
    /// The choices when a number is asked for.
    pub legal_numbers: Vec<i32>,
    pub scores: Vec<i32>,
    pub tricks_taken: Vec<i32>,
    /// By seat, and empty until all have bid.
    pub bids: Vec<i32>,
    /// By seat, and empty until all have chosen.
    pub cannonballs: Vec<bool>,
    /// By seat, and empty until the Rascal has been used.
    pub wagers: Vec<i32>,
    /// This round's cards, in order of play.
    pub played_cards: Vec<Card>,
    /// The seat that played each of `played_cards`.
    pub played_by: Vec<usize>,
    /// What this seat drew with Bendt.
    pub drawn: Vec<Card>,
    /// What this seat discarded with Bendt.
    pub discarded: Vec<Card>,
    /// What Juanita showed this seat.
    pub undealt_seen: Vec<Card>,
    /// The seconds for this move.
    pub move_time: f64,
    /// The seconds that are left for moves that run over.
    pub time_bank: f64,
}

impl View {
    pub fn new(request: &Message) -> Self {
        Self {
            seat: request.value("seat"),
            round: request.value("round"),
            cards_dealt: request.value("cards_dealt"),
            leader: request.value("leader"),
            hand: request.list("hand"),
            legal_cards: request.all("legal").filter_map(|name| name.parse().ok()).collect(),
            legal_numbers: request.all("legal").filter_map(|name| name.parse().ok()).collect(),
            scores: request.list("scores"),
            tricks_taken: request.list("tricks_taken"),
            bids: request.list("bids"),
            cannonballs: request.text("cannonballs").split_whitespace().map(|word| word == "1").collect(),
            wagers: request.list("wagers"),
            played_cards: request.list("played_cards"),
            played_by: request.list("played_by"),
            drawn: request.list("drawn"),
            discarded: request.list("discarded"),
            undealt_seen: request.list("undealt_seen"),
            move_time: request.value("move_time"),
            time_bank: request.value("time_bank"),
        }
    }

    pub fn seats(&self) -> usize {
        self.scores.len()
    }

    /// Returns the cards of the trick in progress, in order of play.
    pub fn trick(&self) -> &[Card] {
        self.played_cards.chunks_exact(self.seats().max(3)).remainder()
    }
}

/// A bot's decisions. Those that have a default arise only in variants.
pub trait Strategy: Bot {
    /// Returns the number of tricks that this seat expects to take.
    fn bid(&mut self, view: &View) -> i32;

    /// Returns one of `view.legal_cards`.
    fn play(&mut self, view: &View) -> Card;

    /// Returns whether to fire a cannonball.
    fn cannonball(&mut self, _view: &View) -> bool {
        false
    }

    /// For Rosie, returns the seat that leads next.
    fn choose_leader(&mut self, view: &View) -> usize {
        view.seat
    }

    /// For Bendt, returns one of `view.legal_cards`. The default gives back what was drawn.
    fn discard(&mut self, view: &View) -> Card {
        let drawn = view.drawn.get(view.discarded.len());
        *drawn.filter(|card| view.legal_cards.contains(card)).unwrap_or(&view.legal_cards[0])
    }

    /// For the Rascal, returns the points to stake: 0, 10 or 20.
    fn wager(&mut self, _view: &View) -> i32 {
        0
    }

    /// For Harry, returns -1, 0 or 1 to add to the bid.
    fn adjust_bid(&mut self, _view: &View) -> i32 {
        0
    }
}

/// Plays Skull King, with a new `B` for each game.
pub fn run<B: Strategy>() {
    protocol::run::<B>("skull-king", |bot, request| {
        let view = &View::new(request);
        match request.text("phase") {
            "bid" => bot.bid(view).to_string(),
            "play" => bot.play(view).to_string(),
            "cannonball" => if bot.cannonball(view) { "cannonball" } else { "open hand" }.to_owned(),
            "choose_leader" => bot.choose_leader(view).to_string(),
            "discard" => bot.discard(view).to_string(),
            "wager" => bot.wager(view).to_string(),
            "adjust_bid" => bot.adjust_bid(view).to_string(),
            phase => panic!("This client does not know the phase '{phase}'."),
        }
    });
}
