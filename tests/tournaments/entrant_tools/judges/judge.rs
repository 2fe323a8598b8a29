//! Answers rule questions with the Rust starter's rules. test_compiled_starters.py writes and reads the lines.

mod client;
mod protocol;
mod rules;

use client::{Card, Scoring};
use protocol::Message;

fn main() {
    for line in std::io::stdin().lines() {
        let question = Message::new(&line.unwrap().replace(';', "\n"));
        let (cards, hand): (Vec<Card>, Vec<Card>) = (question.list("cards"), question.list("hand"));
        if !cards.is_empty() {
            let result = rules::judge_trick(&cards);
            let winner = result.winner.map_or(-1, |winner| winner as i32);
            print!("{winner} {} {}", result.next_leader, result.bonus);
        } else if !hand.is_empty() {
            for card in rules::legal_cards(&hand, &question.list("trick")) {
                print!("{card} ");
            }
        } else {
            let round = rules::Round {
                cards_dealt: question.value("cards_dealt"),
                bid: question.value("bid"),
                tricks: question.value("tricks"),
                bonus: question.value("bonus"),
                cannonball: question.text("scoring") == "cannonball",
                wager: question.value("wager"),
                alliances: 0,
            };
            let scoring = if question.text("scoring") == "classic" { Scoring::Classic } else { Scoring::Rascal };
            print!("{}", rules::round_score(round, scoring));
        }
        println!();
    }
}
