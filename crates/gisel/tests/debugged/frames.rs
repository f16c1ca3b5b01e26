#![no_std]
#![no_main]

use core::hint::black_box;

#[inline(never)]
fn report(value: u32) {
    black_box(value); // stop here
}

#[inline(always)]
fn scaled(pair: (u32, u64), factor: u32) -> u64 {
    let product = pair.0 * factor;
    report(product);
    u64::from(product) + pair.1 * u64::from(factor)
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    scaled((black_box(6), black_box(700)), black_box(7)) as i32 - 4942
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
