// Generated from the message types by `make protocol`.

export type Accepted = {
  type: "accepted";
  id?: number | string;
  match: string;
  seat: string;
  turn: number;
};

export type AircraftCard = {
  name?: string;
  silhouette?: "biplane" | "bomber" | "fighter" | "grav" | "helicopter" | "jet" | "twin";
  top_speed: number;
  min_speed: number;
  ceiling?: number;
  tech_level: number;
  armour_class: number;
  hp: number;
  crew?: number;
  guns?: Array<GunGroup>;
  missiles?: Record<string, number>;
  flares?: number;
};

export type AircraftCardPatch = {
  name?: string | null;
  silhouette?: "biplane" | "bomber" | "fighter" | "grav" | "helicopter" | "jet" | "twin" | null;
  top_speed?: number;
  min_speed?: number;
  ceiling?: number | null;
  tech_level?: number;
  armour_class?: number;
  hp?: number;
  crew?: number | null;
  guns?: Array<GunGroup> | null;
  missiles?: Record<string, number | null> | null;
  flares?: number | null;
};

export type AircraftView = {
  team: string;
  card: string;
  crew: string;
  objective: boolean;
  x_m: number;
  y_m: number;
  level: number;
  facing: number;
  speed: number;
  pitch: number;
  gees: number;
  defensive: boolean;
  in_zone: boolean;
  hp: number;
  points: number;
  min_speed: number;
  top_speed: number;
  engine_quarters: number;
  engine_damage: number;
  stalled: boolean;
  blacked_out: boolean;
  engine_stalled: boolean;
  burning: boolean;
  airborne: boolean;
  lost?: string;
  edge_over?: string;
  rounds?: Array<number>;
  missiles?: Record<string, number>;
  flares?: number;
  crew_hp?: Array<number>;
  crew_aboard?: Array<boolean>;
  blackout_turns?: number;
  fall_turns?: number;
  recovery_penalty?: number;
  command?: CommandView;
};

export type AircraftViewPatch = {
  team?: string;
  card?: string;
  crew?: string;
  objective?: boolean;
  x_m?: number;
  y_m?: number;
  level?: number;
  facing?: number;
  speed?: number;
  pitch?: number;
  gees?: number;
  defensive?: boolean;
  in_zone?: boolean;
  hp?: number;
  points?: number;
  min_speed?: number;
  top_speed?: number;
  engine_quarters?: number;
  engine_damage?: number;
  stalled?: boolean;
  blacked_out?: boolean;
  engine_stalled?: boolean;
  burning?: boolean;
  airborne?: boolean;
  lost?: string | null;
  edge_over?: string | null;
  rounds?: Array<number> | null;
  missiles?: Record<string, number | null> | null;
  flares?: number | null;
  crew_hp?: Array<number> | null;
  crew_aboard?: Array<boolean> | null;
  blackout_turns?: number | null;
  fall_turns?: number | null;
  recovery_penalty?: number | null;
  command?: CommandViewPatch | null;
};

export type AskHint = {
  type: "hint";
  id?: number | string | null;
  match: string;
  seat: string;
};

export type AskLadder = {
  type: "ladder";
  id?: number | string | null;
  offset?: number;
};

export type AssessedOrder = {
  order: Order;
  preview: Preview;
  win_chance: number;
  forecast: Forecast;
  description: string;
  shot: string;
  danger: string;
};

export type Cards = {
  aircraft?: Record<string, AircraftCard>;
  crew?: Record<string, CrewCard>;
  missiles?: Record<string, MissileCard>;
  ground?: Record<string, GroundCard>;
};

export type CardsPatch = {
  aircraft?: Record<string, AircraftCardPatch | null> | null;
  crew?: Record<string, CrewCardPatch | null> | null;
  missiles?: Record<string, MissileCardPatch | null> | null;
  ground?: Record<string, GroundCardPatch | null> | null;
};

export type Chat = {
  type: "chat";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  to?: "all" | "team";
  text: string;
  key?: string | null;
};

export type Clock = {
  type: "clock";
  id?: number | string;
  match: string;
  seat?: string;
  turn: number;
  deadline_ms?: number;
  bank_ms?: number;
};

export type CommandView = {
  kind: string;
  leader: string;
  target?: string;
  turn: number;
  unable?: string;
};

export type CommandViewPatch = {
  kind?: string;
  leader?: string;
  target?: string | null;
  turn?: number;
  unable?: string | null;
};

export type Create = {
  type: "create";
  id?: number | string | null;
  scenario?: string;
  scenario_toml?: string | null;
  turn_seconds?: number | null;
  bank_seconds?: number;
  fill?: string | Record<string, string> | null;
  password?: string | null;
  private?: boolean;
  late_join?: boolean;
  reveal_after_turns?: number | null;
  token?: string | null;
  wingman?: string | null;
};

export type Created = {
  type: "created";
  id?: number | string;
  match: string;
  token: string;
  commitment: string;
};

export type CrewCard = {
  skill: number;
  dexterity: number;
  intelligence: number;
  constitution: number;
  hp: number;
  pilot_bonus: number;
  attack_bonus: number;
  pilot_class: boolean;
};

export type CrewCardPatch = {
  skill?: number;
  dexterity?: number;
  intelligence?: number;
  constitution?: number;
  hp?: number;
  pilot_bonus?: number;
  attack_bonus?: number;
  pilot_class?: boolean;
};

export type Debrief = {
  format: number;
  result: Result;
  turns: Array<DebriefTurn>;
  teams: Record<string, TeamDebrief>;
  seats: Record<string, SeatDebrief>;
  notes: Array<string>;
};

export type DebriefTurn = {
  turn: number;
  win_chance: Record<string, number>;
  swing: Record<string, Swing>;
  errors: Record<string, number>;
};

export type Delta = {
  type: "delta";
  id?: number | string;
  match: string;
  seat?: string;
  turn: number;
  patch: ViewPatch;
  events: Array<Event>;
  deadline_ms?: number;
  bank_ms?: number;
};

export type Done = {
  type: "done";
  id?: number | string;
  match: string;
};

export type Ended = {
  type: "result";
  id?: number | string;
  match: string;
  seat?: string;
  winner: string | null;
  reason: string;
  turns: number;
  scores: Record<string, number>;
  fates: Record<string, Array<string>>;
  secret: string;
  replay?: string;
  next_difficulty?: string;
};

export type Error = {
  type: "error";
  id?: number | string;
  code: string;
  message: string;
  match?: string;
  seat?: string;
  rule?: string;
  retry_ms?: number;
};

export type Event = {
  kind: string;
  impulse: number;
  unit?: string;
  target?: string;
  team?: string;
  missile?: string;
  crew_member?: number;
  amount?: number;
  detail?: string;
  roll?: Roll;
  path?: Array<Waypoint>;
};

export type Events = {
  type: "events";
  id?: number | string;
  match: string;
  seat?: string;
  turn: number;
  events: Array<Event>;
};

export type Fill = {
  type: "fill";
  id?: number | string | null;
  match: string;
  token?: string | null;
  seat: string;
  pilot: string;
};

export type FlyAgain = {
  type: "fly-again";
  id?: number | string | null;
  match: string;
  seat: string;
  turn: number;
  password?: string | null;
  token?: string | null;
};

export type Forecast = {
  shot_chance: number;
  damage_dealt: number;
  danger_chance: number;
  damage_taken: number;
  loss_chance: number;
  edge_chance: number;
  enemy_edge_chance: number;
  point_chance: number;
  enemy_point_chance: number;
};

export type GiveCommand = {
  type: "command";
  id?: number | string | null;
  match: string;
  seat: string;
  kind: "attack" | "break-off" | "cover" | "engage" | "form-up";
  to?: string | null;
  target?: string | null;
};

export type Grade = {
  turn: number;
  error: number;
  severity: "blunder" | "inaccuracy" | "mistake" | "slight";
  flown: AssessedOrder;
  better: AssessedOrder | null;
  reason: string;
};

export type GroundCard = {
  name?: string;
  armour_class: number;
  hp: number;
  guns?: GroundGuns;
};

export type GroundCardPatch = {
  name?: string | null;
  armour_class?: number;
  hp?: number;
  guns?: GroundGunsPatch | null;
};

export type GroundGuns = {
  count: number;
  calibre: "cannon" | "heavy" | "heavy-cannon" | "rifle";
  attack_bonus: number;
};

export type GroundGunsPatch = {
  count?: number;
  calibre?: "cannon" | "heavy" | "heavy-cannon" | "rifle";
  attack_bonus?: number;
};

export type GroundView = {
  team: string;
  card: string;
  objective: boolean;
  x_m: number;
  y_m: number;
  hp: number;
  cover: number;
  full_cover: boolean;
  lost?: string;
};

export type GroundViewPatch = {
  team?: string;
  card?: string;
  objective?: boolean;
  x_m?: number;
  y_m?: number;
  hp?: number;
  cover?: number;
  full_cover?: boolean;
  lost?: string | null;
};

export type GunGroup = {
  count: number;
  calibre: "cannon" | "heavy" | "heavy-cannon" | "rifle";
  rounds: number;
  arc?: [number, number];
  name?: string;
};

export type Gunnery = {
  calibres: Array<string>;
  increment_m: Record<string, number>;
  increments: number;
  fixed_arc_deg: number;
  missile_arc_deg: number;
  strip_width_feet: number;
};

export type GunneryPatch = {
  calibres?: Array<string>;
  increment_m?: Record<string, number | null>;
  increments?: number;
  fixed_arc_deg?: number;
  missile_arc_deg?: number;
  strip_width_feet?: number;
};

export type Hello = {
  type: "hello";
  id?: number | string | null;
  name?: string;
  token?: string | null;
  key?: string | null;
  events?: boolean;
  ordered?: boolean;
  batch?: boolean;
  held_fire?: boolean;
  plans?: boolean;
};

export type Hinted = {
  type: "hinted";
  id?: number | string;
  match: string;
  seat: string;
  turn: number;
  hints?: Array<AssessedOrder>;
  retry_ms?: number;
};

export type Join = {
  type: "join";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  password?: string | null;
  token?: string | null;
  rejoin?: boolean;
};

export type Kick = {
  type: "kick";
  id?: number | string | null;
  match: string;
  token?: string | null;
  seat: string;
};

export type Leave = {
  type: "leave";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  watching?: boolean;
};

export type Left = {
  type: "left";
  id?: number | string;
  match: string;
  seat?: string;
  reason?: string;
};

export type Leg = {
  forward?: number;
  turn?: number;
  climb?: number;
};

export type Limits = {
  frame_bytes: number;
  frame_messages: number;
  messages_per_second?: number;
  backlog_bytes: number;
  matches: number;
  min_turn_seconds: number;
  max_turn_seconds: number;
};

export type ListMatches = {
  type: "list";
  id?: number | string | null;
  finished?: boolean;
  mine?: boolean;
  before?: string | null;
};

export type MatchInfo = {
  match: string;
  scenario: string;
  state: string;
  turn: number;
  turn_seconds: number;
  seats: number;
  open_seats: Array<string>;
  locked: boolean;
  names: Record<string, string>;
  rated?: boolean;
  winner?: string;
  reason?: string;
  verified?: Array<string>;
  paused?: boolean;
  mine?: PlayerInfo;
};

export type Matches = {
  type: "matches";
  id?: number | string;
  matches: Array<MatchInfo>;
  total: number;
};

export type MissileCard = {
  seeker: "infrared" | "radar";
  speed: number;
  fuel_turns: number;
  min_range_m: number;
  max_range_m: number;
  damage_d6: number;
  evasion: "average" | "difficult" | "easy" | "formidable" | "impossible";
};

export type MissileCardPatch = {
  seeker?: "infrared" | "radar";
  speed?: number;
  fuel_turns?: number;
  min_range_m?: number;
  max_range_m?: number;
  damage_d6?: number;
  evasion?: "average" | "difficult" | "easy" | "formidable" | "impossible";
};

export type MissileView = {
  team: string;
  card: string;
  launcher: string;
  target: string;
  x_m: number;
  y_m: number;
  altitude_m: number;
  fuel_turns: number;
};

export type MissileViewPatch = {
  team?: string;
  card?: string;
  launcher?: string;
  target?: string;
  x_m?: number;
  y_m?: number;
  altitude_m?: number;
  fuel_turns?: number;
};

export type Move = {
  type: "move";
  id?: number | string | null;
  match: string;
  seat: string;
  to: string;
};

export type Offered = {
  type: "offered";
  id?: number | string;
  match: string;
  by: string;
  sequel: string;
};

export type Order = {
  legs: Array<Leg>;
  maneuver_points?: number;
  bursts?: number | null;
  target?: string | null;
  open_fire_m?: number | null;
  aim?: "crew" | "engine" | null;
  defensive?: boolean;
  strafe?: string | null;
  missile?: string | null;
  flare?: boolean;
  bail_out?: boolean;
};

export type OrderRules = {
  m_per_point: number;
  step_deg: number;
  max_legs: number;
  max_steps: number;
  max_bursts: number;
  maneuver_point_choices: Array<number>;
  points_per_step: number;
  points_per_level_up: number;
  points_per_level_down: number;
  lowest_bail_out_level?: number;
};

export type Pause = {
  type: "pause";
  id?: number | string | null;
  match: string;
  token?: string | null;
  paused?: boolean;
};

export type Peek = {
  type: "peek";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  token?: string | null;
};

export type Peeked = {
  type: "peeked";
  id?: number | string;
  match: string;
  seat: string;
  info: MatchInfo;
  owing: boolean;
  deadline_ms?: number;
};

export type Plan = {
  path: Array<Waypoint>;
  target?: string;
  defensive?: boolean;
};

export type Plans = {
  type: "plans";
  id?: number | string;
  match: string;
  seat: string;
  turn: number;
  plans: Record<string, Plan>;
};

export type PlayerInfo = {
  seats: Array<string>;
  reserved?: Array<string>;
  host?: boolean;
  owing?: Array<string>;
  deadline_ms?: number;
};

export type Preview = {
  path: Array<Waypoint>;
  speed: number;
  mph: number;
  gees: number;
  strain: number;
  blackout_chance: number;
  damage_rolls: number;
  maneuver_chance: number;
  stalls: boolean;
  crashes: boolean;
  leaves_arena: boolean;
  ends_in_zone: boolean;
  held_fire?: Array<Event>;
};

export type PreviewOrder = {
  type: "preview";
  id?: number | string | null;
  match: string;
  seat: string;
  order: Order;
};

export type Previewed = {
  type: "previewed";
  id?: number | string;
  match: string;
  seat: string;
  turn: number;
  preview: Preview;
};

export type Queue = {
  type: "queue";
  id?: number | string | null;
  token?: string | null;
};

export type Quick = {
  type: "quick";
  id?: number | string | null;
  scenario?: string;
  token?: string | null;
  fill?: string | null;
  wingman?: string | null;
};

export type Radio = {
  type: "radio";
  id?: number | string;
  match: string;
  seat: string;
  turn: number;
  patch: ViewPatch;
};

export type Recall = {
  type: "recall";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  turn: number;
};

export type Recalled = {
  type: "recalled";
  id?: number | string;
  match: string;
  seat?: string;
  turn: number;
  events: Array<Event>;
};

export type Rematch = {
  type: "rematch";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  token?: string | null;
  fill?: string | null;
};

export type Reply = Welcome | Matches | Standings | Created | Seated | Started | Done | Roster | Snapshot | Delta | Clock | Events | Radio | Plans | Recalled | Accepted | Previewed | Hinted | Peeked | Said | Offered | Left | Ended | Error;

export type Request = Hello | ListMatches | Create | Quick | Queue | AskLadder | Start | Fill | Kick | Pause | Join | Move | SubmitOrder | PreviewOrder | AskHint | GiveCommand | Resume | Peek | Rematch | FlyAgain | Watch | Recall | Chat | Leave;

export type Result = {
  winner: string | null;
  reason: string;
  turns: number;
  scores?: Record<string, number>;
  fates?: Record<string, Array<string>>;
};

export type Resume = {
  type: "resume";
  id?: number | string | null;
  match: string;
  seat?: string | null;
  token?: string | null;
  reading?: boolean;
};

export type Roll = {
  dice: string;
  value: number;
  modifiers?: Record<string, number>;
  at_least?: number;
  at_most?: number;
  basis?: Record<string, number>;
  difficulty?: string;
  harder?: Record<string, number>;
  second?: number;
  outcome?: string;
};

export type Roster = {
  type: "roster";
  id?: number | string;
  match: string;
  state: string;
  scenario: string;
  seats: Record<string, SeatInfo>;
  rated?: boolean;
  paused?: boolean;
  late_join?: boolean;
  starts_in_ms?: number;
  reveal_after_turns?: number;
  host?: string;
  hosting?: boolean;
  turn_seconds?: number;
  bank_seconds?: number;
  quick?: boolean;
  rematch?: boolean;
  hints?: boolean;
};

export type Said = {
  type: "said";
  id?: number | string;
  match: string;
  number: number;
  speaker?: string;
  name: string;
  verified?: boolean;
  to: string;
  text: string;
};

export type ScenarioInfo = {
  name: string;
  description: string;
  teams: Record<string, Array<string>>;
};

export type SeatDebrief = {
  team: string;
  pilot: string;
  orders: number;
  error: number;
  key_turns: Array<Grade>;
};

export type SeatInfo = {
  team: string;
  pilot: string;
  name?: string;
  verified?: boolean;
  connected?: boolean;
  taken_over?: boolean;
  faults?: number;
  ordered?: boolean;
  reserved?: boolean;
  host?: boolean;
  yours?: boolean;
  first_missed_turn?: number;
};

export type Seated = {
  type: "seated";
  id?: number | string;
  match: string;
  seat: string;
  token: string;
  seed: number;
  commitment: string;
};

export type Snapshot = {
  type: "snapshot";
  id?: number | string;
  match: string;
  seat?: string;
  turn: number;
  view: View;
  events: Array<Event>;
  deadline_ms?: number;
  bank_ms?: number;
  order?: Order;
  seed?: number;
  commitment: string;
  all_seeing?: boolean;
};

export type StandingInfo = {
  name: string;
  anchor?: boolean;
  rating: number;
  interval?: [number, number];
  games: number;
  wins: number;
  draws: number;
  losses: number;
  faults: number;
};

export type Standings = {
  type: "standings";
  id?: number | string;
  scenario: string;
  turn_seconds: number;
  bank_seconds: number;
  standings: Array<StandingInfo>;
  total: number;
  updating?: boolean;
};

export type Start = {
  type: "start";
  id?: number | string | null;
  match: string;
  token?: string | null;
};

export type Started = {
  type: "started";
  id?: number | string;
  match: string;
};

export type SubmitOrder = {
  type: "order";
  id?: number | string | null;
  match: string;
  seat: string;
  turn: number;
  order: Order;
};

export type Swing = {
  total: number;
  own_error: number;
  enemy_error: number;
  guess: number;
  dice: number;
  reassessment: number;
};

export type TeamDebrief = {
  swing: Swing;
  flying: number;
  luck: number;
  summary: string;
};

export type TeamView = {
  index: number;
  aircraft_count: number;
  ground_count: number;
  has_objective: boolean;
  control_points: number;
  out: boolean;
};

export type TeamViewPatch = {
  index?: number;
  aircraft_count?: number;
  ground_count?: number;
  has_objective?: boolean;
  control_points?: number;
  out?: boolean;
};

export type View = {
  seat?: string;
  team?: string;
  scenario: string;
  turn: number;
  turn_limit: number;
  arena_radius_m: number;
  visibility: number;
  speed_armour: string;
  zone?: Zone;
  cards: Cards;
  gunnery?: Gunnery;
  teams: Record<string, TeamView>;
  aircraft: Record<string, AircraftView>;
  ground: Record<string, GroundView>;
  missiles: Record<string, MissileView>;
  awaiting: Array<string>;
  reason?: string;
  winner?: string;
};

export type ViewPatch = {
  seat?: string | null;
  team?: string | null;
  scenario?: string;
  turn?: number;
  turn_limit?: number;
  arena_radius_m?: number;
  visibility?: number;
  speed_armour?: string;
  zone?: ZonePatch | null;
  cards?: CardsPatch;
  gunnery?: GunneryPatch | null;
  teams?: Record<string, TeamViewPatch | null>;
  aircraft?: Record<string, AircraftViewPatch | null>;
  ground?: Record<string, GroundViewPatch | null>;
  missiles?: Record<string, MissileViewPatch | null>;
  awaiting?: Array<string>;
  reason?: string | null;
  winner?: string | null;
};

export type Watch = {
  type: "watch";
  id?: number | string | null;
  match: string;
  password?: string | null;
  all_seeing?: boolean;
};

export type Waypoint = [number, number, number, number];

export type Welcome = {
  type: "welcome";
  id?: number | string;
  version: number;
  rules_version: number;
  node: string;
  name: string;
  verified?: boolean;
  may_create: boolean;
  limits: Limits;
  scenarios: Record<string, ScenarioInfo>;
  pilots: Array<string>;
  default_pilot: string;
  turn_seconds: number;
  order_rules?: OrderRules;
  obedient_pilots?: Array<string>;
  default_wingman?: string;
  difficulties?: Array<string>;
};

export type Zone = {
  radius_m: number;
  floor: number;
  ceiling: number;
  x_m?: number;
  y_m?: number;
};

export type ZonePatch = {
  radius_m?: number;
  floor?: number;
  ceiling?: number;
  x_m?: number | null;
  y_m?: number | null;
};
