/** The units that an order is written in, and how far its controls go. A test holds them to `furball.limits`. */

export const M_PER_POINT = 10;
export const FACINGS = 12;
export const LEVELS_DOWN_PER_POINT = 2;
export const MAX_LEGS = 6;
export const MAX_STEPS = 6;
export const MAX_BURSTS = 3;
export const MANEUVER_POINT_CHOICES = [0, 1, 2, 4];
