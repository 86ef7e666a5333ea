//! A Furball bot: it fights whoever comes near the zone, and otherwise holds it. Start at `decide`.
//!
//! It reads one JSON object a line and answers likewise. Print your own notes with `eprintln!`.

mod json;

use json::Json;
use std::collections::VecDeque;

const FACINGS: i64 = 12; // clockwise from north, which is +y
const HARDEST_TURN: i64 = 4;
const LEVELS_A_TURN: i64 = 3;
const BLACKOUT_RISK: f64 = 0.1;
const CHASE_RADIUS_M: f64 = 900.0; // an enemy farther than this from the zone's centre is not worth chasing
const OPEN_FIRE_M: i64 = 450;
const SIMULATE_EVERY_TURNS: i64 = 5;

/// Turn as hard toward the goal as is safe.
fn decide(view: &Json, connection: &mut Connection) -> String {
    let me = &view["aircraft"][view["seat"].text()];
    let wanted = steps_toward(me, choose_goal(view, me));
    let climb = (wanted_level(view, me) - me["level"].whole()).clamp(-LEVELS_A_TURN, LEVELS_A_TURN);
    let forward = me["min_speed"].whole();
    for steps in (0..=wanted.abs().min(HARDEST_TURN)).rev() {
        let order = one_leg(forward, steps * wanted.signum(), climb);
        if is_safe(&connection.ask("preview", view, &format!(r#""order":{order}"#))["preview"]) {
            return order;
        }
    }
    one_leg(forward.min(me["points"].whole()), 0, 0) // always legal
}

fn one_leg(forward: i64, turn: i64, climb: i64) -> String {
    let leg = format!(r#"{{"forward":{forward},"turn":{turn},"climb":{climb}}}"#);
    format!(r#"{{"legs":[{leg}],"open_fire_m":{OPEN_FIRE_M}}}"#)
}

/// An enemy or the zone. A missing number reads as 0, so with no zone this is the arena's centre.
fn choose_goal<'a>(view: &'a Json, me: &Json) -> &'a Json {
    view["aircraft"]
        .values()
        .filter(|one| one["team"] != me["team"] && one["lost"] == Json::Null)
        .filter(|one| distance_m(one, &view["zone"]) < CHASE_RADIUS_M)
        .min_by(|a, b| distance_m(a, me).total_cmp(&distance_m(b, me)))
        .unwrap_or(&view["zone"])
}

fn wanted_level(view: &Json, me: &Json) -> i64 {
    match &view["zone"] {
        Json::Null => me["level"].whole(),
        zone => (zone["floor"].whole() + zone["ceiling"].whole()) / 2,
    }
}

/// How far `to` is east and north of `from`.
fn offset_m(from: &Json, to: &Json) -> (f64, f64) {
    let along = |axis: &str| to[axis].number() - from[axis].number();
    (along("x_m"), along("y_m"))
}

fn distance_m(one: &Json, other: &Json) -> f64 {
    let (east, north) = offset_m(one, other);
    east.hypot(north)
}

/// The facings to turn to face the goal, from -6 to 5; right is positive.
fn steps_toward(me: &Json, goal: &Json) -> i64 {
    let (east, north) = offset_m(me, goal);
    let bearing = (east.atan2(north) / std::f64::consts::TAU * FACINGS as f64).round() as i64;
    (bearing - me["facing"].whole() + FACINGS / 2).rem_euclid(FACINGS) - FACINGS / 2
}

fn is_safe(outcome: &Json) -> bool {
    outcome["stalls"] == Json::Bool(false)
        && outcome["crashes"] == Json::Bool(false)
        && outcome["blackout_chance"].number() <= BLACKOUT_RISK
}

/// Draw in the replay a line to the goal and, now and then in a chase, how the turn might end.
fn sketch(view: &Json, order: &str, connection: &mut Connection) {
    let (turn, seat) = (view["turn"].whole(), view["seat"].text());
    let me = &view["aircraft"][seat];
    let goal = choose_goal(view, me);
    let point = |one: &Json| [one["x_m"].number(), one["y_m"].number()];
    let points = [point(me), point(goal)];
    let mut shapes = format!(r#"{{"type":"line","points":{points:?}}}"#);
    if goal["team"] != Json::Null && turn % SIMULATE_EVERY_TURNS == 0 {
        // The others fly straight on, unless you suppose orders for them too.
        let fields = format!(r#""orders":{{"{seat}":{order}}},"seed":1"#);
        let answer = connection.ask("simulate", view, &fields);
        let after = &answer["view"]["aircraft"][seat];
        if *after != Json::Null {
            let ([x, y], hp) = (point(after), after["hp"].whole());
            let place = format!(r#""x_m":{x},"y_m":{y},"colour":"yellow""#);
            shapes += &format!(r#",{{"type":"circle","radius_m":60,{place}}}"#);
            shapes += &format!(r#",{{"type":"text","text":"{hp} hp",{place}}}"#);
        }
    }
    println!(r#"{{"type":"sketch","turn":{turn},"shapes":[{shapes}]}}"#);
}

#[derive(Default)]
struct Connection {
    pending: VecDeque<Json>, // messages that came while we waited for an answer
}

impl Connection {
    fn next_message(&mut self) -> Json {
        self.pending.pop_front().unwrap_or_else(receive)
    }

    /// Send a `preview` or a `simulate`, and wait for its answer, which may be an error.
    fn ask(&mut self, kind: &str, view: &Json, fields: &str) -> Json {
        let turn = view["turn"].whole();
        println!(r#"{{"type":"{kind}","id":"question","turn":{turn},{fields}}}"#);
        loop {
            let message = receive();
            if message["id"].text() == "question" {
                return message;
            }
            self.pending.push_back(message);
        }
    }
}

fn receive() -> Json {
    match std::io::stdin().lines().next() {
        Some(Ok(line)) => json::parse(&line),
        _ => std::process::exit(0),
    }
}

fn main() {
    let mut connection = Connection::default();
    let mut can_sketch = false;
    loop {
        let message = connection.next_message();
        match message["type"].text() {
            // A new game: forget the last one here.
            "start" => {
                let offers = |name| message["features"].values().any(|one| one.text() == name);
                can_sketch = offers("sketch") && offers("simulate"); // an older Furball cannot
                println!(r#"{{"type":"ready","protocol":1}}"#);
            }
            "turn" => {
                let turn = message["turn"].whole();
                let order = decide(&message["view"], &mut connection);
                if can_sketch {
                    sketch(&message["view"], &order, &mut connection);
                }
                println!(r#"{{"type":"order","turn":{turn},"order":{order}}}"#);
            }
            "error" => eprintln!("{}", message["message"].text()),
            _ => {}
        }
    }
}
