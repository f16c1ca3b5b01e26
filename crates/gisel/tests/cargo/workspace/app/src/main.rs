struct Attempt {
    count: u32,
    reason: &'static str,
}

fn give_up(attempt: Attempt) {
    panic!("{} after {}", attempt.reason, attempt.count);
}

fn main() {
    if std::env::args().len() == 1 {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let count = sums::total(&[1, 2, 3]);
    assert!(std::thread::spawn(move || give_up(Attempt { count, reason: "tired" })).join().is_err());
    let line = format!("{} {} {count} caught", env!("FROM_SCRIPT"), macros::doubled!(21));
    println!("{}", if cfg!(loud) { line.to_uppercase() } else { line });
    std::process::exit(std::env::args().len() as i32 - 1);
}
