pub fn greeting() -> String {
    "hello".repeat(2)
}
