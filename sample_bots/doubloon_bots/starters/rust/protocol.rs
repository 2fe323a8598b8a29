//! Talks to the referee over standard input and output. Nothing here depends on the game.
#![allow(dead_code)]

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::panic::{self, AssertUnwindSafe};
use std::str::FromStr;

/// Parses one word. Panics, which forfeits the game, if it is not a `T`.
pub fn parse<T: FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("This client cannot read '{word}'."))
}

/// The lines of the settings or of one request. A keyword that is absent reads as empty, or as 0.
#[derive(Clone, Debug, Default)]
pub struct Message {
    lines: Vec<String>,
}

impl Message {
    pub fn new(text: &str) -> Self {
        Self { lines: text.lines().map(|line| line.trim().to_owned()).collect() }
    }

    /// Returns the rest of every line that begins with the keyword, which may be several words.
    pub fn all<'a>(&'a self, keyword: &'a str) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter_map(move |line| match line.strip_prefix(keyword)? {
            "" => Some(""),
            rest => rest.strip_prefix(' '),
        })
    }

    /// Returns the rest of the first line that begins with the keyword.
    pub fn text<'a>(&'a self, keyword: &'a str) -> &'a str {
        self.all(keyword).next().unwrap_or_default()
    }

    /// Returns the first value after the keyword.
    pub fn value<T: FromStr + Default>(&self, keyword: &str) -> T {
        self.text(keyword).split_whitespace().next().map(parse).unwrap_or_default()
    }

    /// Returns all the values after the keyword.
    pub fn list<T: FromStr>(&self, keyword: &str) -> Vec<T> {
        self.text(keyword).split_whitespace().map(parse).collect()
    }
}

/// A small generator of random numbers (SplitMix64), since the standard library has none.
#[derive(Clone, Debug, Default)]
pub struct Random(pub u64);

impl Random {
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Returns one of the items, of which there must be at least one.
    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.next_u64() % items.len() as u64) as usize]
    }
}

/// What a bot is given at the start of its game.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub settings: Message,
    /// The referee seeds this, so a game that draws from nothing else can be repeated.
    pub random: Random,
}

impl Setup {
    /// Returns a number or a `bool` that was given with --param, or else the fallback.
    pub fn param<T: FromStr>(&self, name: &str, fallback: T) -> T {
        self.settings.all(&format!("param {name}")).next().map_or(fallback, parse)
    }
}

/// Something that the seat saw, such as the kind "card_played" with the values "2" and "green-7".
#[derive(Clone, Debug)]
pub struct Event<'a> {
    pub kind: &'a str,
    pub values: Vec<&'a str>,
}

/// How a game ended. The lists are by seat, and place 1 is the best.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub seat: usize,
    pub scores: Vec<i32>,
    pub places: Vec<usize>,
}

/// What the bots of all games have in common. A value plays one seat in one game.
pub trait Bot {
    const WANTS_EVENTS: bool = false;
    const GAMES_AT_ONCE: usize = 1000;

    fn new(setup: Setup) -> Self;

    /// Receives each event before the next decision, if `WANTS_EVENTS` is true.
    fn observe(&mut self, _event: &Event) {}

    fn game_over(&mut self, _outcome: &Outcome) {}
}

/// Plays until the referee closes standard input. A panic forfeits only the game that it came from.
pub fn run<B: Bot>(game: &str, decide: fn(&mut B, &Message) -> String) {
    if B::WANTS_EVENTS {
        println!("option events");
    }
    println!("option games_at_once {}\nready 1 {game}", B::GAMES_AT_ONCE);

    let mut bots: HashMap<u64, B> = HashMap::new();
    let (mut settings, mut request) = (Message::default(), Message::default());
    let mut playing = false;
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        playing |= line.starts_with("request ");
        if !playing {
            settings.lines.push(line);
            continue;
        }
        let tag = line.strip_prefix("go ").or_else(|| line.strip_prefix("end ")).map(str::to_owned);
        request.lines.push(line);
        if let Some(tag) = tag {
            match panic::catch_unwind(AssertUnwindSafe(|| respond(&mut bots, &settings, &request, decide))) {
                Ok(Some(chosen)) => println!("move {tag} {chosen}"),
                Ok(None) => println!("done {tag}"),
                Err(cause) => {
                    let text = cause.downcast_ref::<String>().map(String::as_str);
                    let text = text.or_else(|| cause.downcast_ref::<&str>().copied()).unwrap_or_default();
                    println!("fail {tag} It panicked: {:.1000}", text.lines().next().unwrap_or_default());
                }
            }
            request.lines.clear();
        }
    }
}

/// Hands a request to the bot of its game. Returns the move, or `None` if the game is over.
fn respond<B: Bot>(
    bots: &mut HashMap<u64, B>,
    settings: &Message,
    request: &Message,
    decide: fn(&mut B, &Message) -> String,
) -> Option<String> {
    let game = request.value("request");
    let bot = bots.entry(game).or_insert_with(|| {
        B::new(Setup { settings: settings.clone(), random: Random(request.value("seed")) })
    });
    for line in request.all("event") {
        let mut words = line.split(' ');
        bot.observe(&Event { kind: words.next().unwrap_or_default(), values: words.collect() });
    }
    if request.all("go").next().is_some() {
        return Some(decide(bot, request));
    }
    let (scores, places) = (request.list("scores"), request.list("places"));
    bots.remove(&game)?.game_over(&Outcome { seat: request.value("seat"), scores, places });
    None
}
