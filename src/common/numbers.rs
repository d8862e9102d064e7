//! Formats numbers for tile labels and files. Digits are truncated, never rounded up or replaced by padding.

/// The maximum length of an unabbreviated number without its sign. It is the length of 65536, which fits on a tile.
const MAX_UNABBREVIATED_LENGTH: usize = 5;
const MIN_EXPONENT_NOTATION_VALUE: f64 = 1e21;
/// The suffix for each power of 1000.
const MAGNITUDE_SUFFIXES: [&str; 5] = ["", "k", "M", "B", "T"];

/// Formats `number` with all its digits. `f64::to_string` would replace the last digits of a large integer by zeros.
pub fn format_exact(number: f64) -> String {
    if number.abs() >= MIN_EXPONENT_NOTATION_VALUE {
        format!("{number:e}")
    } else if number.fract() == 0.0 {
        // Adding 0.0 converts -0.0 to 0.0.
        format!("{:.0}", number + 0.0)
    } else {
        number.to_string()
    }
}

/// Formats `number`, and abbreviates it if it is too long for a tile: "131k", "4.1M", "1e200", "0.333".
pub fn format_abbreviated(number: f64) -> String {
    if number < 0.0 {
        return format!("-{}", format_abbreviated(-number));
    }
    let exact = format_exact(number);
    if exact.len() <= MAX_UNABBREVIATED_LENGTH && !exact.contains('e') {
        return exact;
    }
    // Rounding to 15 significant digits removes floating-point error, as in 0.1 + 0.2.
    let scientific = format!("{number:.14e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return exact };
    let Ok(exponent) = exponent.parse::<i32>() else { return exact };
    let digits = mantissa.replace('.', "");
    let magnitude = exponent.unsigned_abs() as usize;
    match exponent {
        -3..0 => format_decimal(&("0".repeat(magnitude) + &digits), 1, 4),
        0..5 => format_decimal(&digits, magnitude + 1, (magnitude + 1).max(4)),
        5..15 => {
            let integer_length = magnitude % 3 + 1;
            format_decimal(&digits, integer_length, integer_length.max(2)) + MAGNITUDE_SUFFIXES[magnitude / 3]
        }
        _ => format!("{}e{exponent}", format_decimal(&digits, 1, 2)),
    }
}

/// Formats the first `digit_count` of `digits` with a point after `integer_length`, and no trailing fractional zeros.
fn format_decimal(digits: &str, integer_length: usize, digit_count: usize) -> String {
    let (integer, fraction) = digits[..digit_count].split_at(integer_length);
    format!("{integer}.{}", fraction.trim_end_matches('0')).trim_suffix('.').to_owned()
}

/// Serializes 3.0 as `3`, for files that users read.
pub fn serialize_as_integer_if_whole<S: serde::Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if *number as i64 as f64 == *number {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviation_truncates_digits() {
        for (number, expected) in [
            (65536.0, "65536"),
            (100_000.0, "100k"),
            (131_072.0, "131k"),
            (999_999.0, "999k"),
            (1_048_576.0, "1M"),
            (8_388_608.0, "8.3M"),
            (16_777_216.0, "16M"),
            (2f64.powi(40), "1T"),
            (2f64.powi(60), "1.1e18"),
            (1e200, "1e200"),
            (-262_144.0, "-262k"),
            (0.1 + 0.2, "0.3"),
            (2.0 / 3.0, "0.666"),
            (1234.5678, "1234"),
            (0.00390625, "0.003"),
            (1e-7, "1e-7"),
        ] {
            assert_eq!(format_abbreviated(number), expected, "{number}");
        }
    }

    #[test]
    fn large_integer_keeps_all_digits() {
        assert_eq!(format_exact(2f64.powi(60)), (1u64 << 60).to_string());
    }

    #[test]
    fn huge_number_uses_exponent_notation() {
        assert_eq!(format_exact(1e200), "1e200");
    }
}
