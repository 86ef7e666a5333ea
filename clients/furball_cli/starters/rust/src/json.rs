//! Enough JSON to read what Furball writes, which is always well formed and has no spaces.

use std::{iter::Peekable, ops::Index, str::Chars};

#[derive(Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Map(Vec<(String, Json)>),
}

impl Json {
    pub fn number(&self) -> f64 {
        match self {
            Json::Number(number) => *number,
            _ => 0.0,
        }
    }

    pub fn whole(&self) -> i64 {
        self.number() as i64
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    /// The items of a list, or the values of a map.
    pub fn values(&self) -> Box<dyn Iterator<Item = &Json> + '_> {
        match self {
            Json::List(items) => Box::new(items.iter()),
            Json::Map(fields) => Box::new(fields.iter().map(|(_, value)| value)),
            _ => Box::new(std::iter::empty()),
        }
    }
}

/// A missing field is `Null`.
impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        static NULL: Json = Json::Null;
        match self {
            Json::Map(fields) => fields
                .iter()
                .find(|(name, _)| name == key)
                .map_or(&NULL, |(_, value)| value),
            _ => &NULL,
        }
    }
}

type Input<'a> = Peekable<Chars<'a>>;

pub fn parse(line: &str) -> Json {
    value(&mut line.trim().chars().peekable())
}

fn value(input: &mut Input) -> Json {
    match input.peek() {
        Some('"') => Json::Text(text(input)),
        Some('[') => Json::List(items(input, ']', value)),
        Some('{') => Json::Map(items(input, '}', field)),
        _ => {
            let word: String =
                std::iter::from_fn(|| input.next_if(|c| !",]}".contains(*c))).collect();
            match word.as_str() {
                "null" => Json::Null,
                "true" | "false" => Json::Bool(word == "true"),
                _ => Json::Number(word.parse().expect("a number")),
            }
        }
    }
}

fn items<T>(input: &mut Input, close: char, item: fn(&mut Input) -> T) -> Vec<T> {
    let mut found = Vec::new();
    input.next();
    while input.next_if_eq(&close).is_none() {
        found.push(item(input));
        input.next_if_eq(&',');
    }
    found
}

fn field(input: &mut Input) -> (String, Json) {
    let name = text(input);
    input.next(); // the colon
    (name, value(input))
}

/// Furball's text has no control characters, so a backslash only ever protects the next character.
fn text(input: &mut Input) -> String {
    let mut found = String::new();
    input.next();
    while let Some(c) = input.next().filter(|c| *c != '"') {
        found.extend(if c == '\\' { input.next() } else { Some(c) });
    }
    found
}
