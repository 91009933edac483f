//! Intervals for shares, which hold for small samples and for shares of 0 and 1.

/// Wilson's. `z` is 1.96 for 95%.
pub fn share_interval(share: f64, size: f64, z: f64) -> [f64; 2] {
    let spread = z * z / size;
    let reach = z * ((share * (1.0 - share) / size).max(0.0) + spread / (4.0 * size)).sqrt();
    [-reach, reach].map(|reach| ((share + spread / 2.0 + reach) / (1.0 + spread)).clamp(0.0, 1.0))
}

/// Of the second estimate less the first, from the interval of each (Newcombe's method).
pub fn difference_interval(
    (old, [old_low, old_high]): (f64, [f64; 2]),
    (new, [new_low, new_high]): (f64, [f64; 2]),
) -> [f64; 2] {
    [
        new - old - (new - new_low).hypot(old_high - old),
        new - old + (new_high - new).hypot(old - old_low),
    ]
}
