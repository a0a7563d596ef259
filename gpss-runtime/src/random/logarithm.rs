//! The logarithm of `libm`, which is that of Sun's fdlibm, without its special cases. It is
//! branch-free, so it can be inlined and vectorized.

const LN2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN2_LOW: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
const TERMS: [f64; 7] = [
    f64::from_bits(0x3FE5_5555_5555_5593),
    f64::from_bits(0x3FD9_9999_9997_FA04),
    f64::from_bits(0x3FD2_4924_9422_9359),
    f64::from_bits(0x3FCC_71C5_1D8E_78AF),
    f64::from_bits(0x3FC7_4664_96CB_03DE),
    f64::from_bits(0x3FC3_9A09_D078_C69F),
    f64::from_bits(0x3FC2_F112_DF3E_5244),
];
/// Approximately the square root of 0.5.
const MIN_MANTISSA: u64 = 0x3FE6_A09E << 32;
const MANTISSA_MASK: u64 = (1 << 52) - 1;
/// Writing an integer into the low bits of this float adds the integer to its value.
const INTEGER_BIAS: f64 = (1u64 << 52) as f64;

/// Returns the natural logarithm of `number`, which must be positive and normal.
#[inline(always)]
pub(super) fn log(number: f64) -> f64 {
    let bits = number.to_bits() + (1f64.to_bits() - MIN_MANTISSA);
    let exponent = f64::from_bits(INTEGER_BIAS.to_bits() | bits >> 52) - (INTEGER_BIAS + 1023.0);
    let f = f64::from_bits((bits & MANTISSA_MASK) + MIN_MANTISSA) - 1.0;
    let (half_square, s) = (0.5 * f * f, f / (2.0 + f));
    let z = s * s;
    let w = z * z;
    let [t1, t2, t3, t4, t5, t6, t7] = TERMS;
    let series = z * (t1 + w * (t3 + w * (t5 + w * t7))) + w * (t2 + w * (t4 + w * t6));
    s * (half_square + series) + exponent * LN2_LOW - half_square + f + exponent * LN2_HIGH
}

#[test]
fn log_matches_libm_for_every_uniform_and_its_square() {
    for unit in (1..=1_000_000).map(|millionths| f64::from(millionths) / 1e6) {
        for number in [unit, unit * unit] {
            assert_eq!(log(number).to_bits(), libm::log(number).to_bits(), "{number}");
        }
    }
}
