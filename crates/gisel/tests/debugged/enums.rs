#![no_std]
#![no_main]

struct Point {
    x: i32,
    y: i32,
}

fn shifted(point: &Point, offset: Option<i32>) -> i32 {
    let total = point.x + point.y;
    if let Some(offset) = offset { total + offset } else { total } // stop here
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    shifted(&Point { x: 3, y: 4 }, Some(5)) - 12
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
