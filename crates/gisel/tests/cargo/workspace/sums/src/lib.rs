/// ```
/// assert_eq!(sums::total(&[4, 5]), 9);
/// // rustdoc has run through the stand-in.
/// assert!(std::env::var_os("GISEL_CARGO_LINKER").is_some());
/// ```
pub fn total(numbers: &[u32]) -> u32 {
    numbers.iter().fold(0, |total, &number| total.wrapping_add(number))
}

/// # Safety
/// There are `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sum(numbers: *const u32, count: usize) -> u32 {
    total(unsafe { std::slice::from_raw_parts(numbers, count) })
}

#[test]
fn nothing_adds_up_to_zero() {
    assert_eq!(total(&[]), 0);
}
