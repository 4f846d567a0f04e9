/**
 * Starts a field that will hold fractions. With a plain 0, V8 takes the field for an integer, and
 * drops all code that uses it at the first fraction. In sums and in print it is the same as 0.
 */
export const REAL_ZERO = -0;
