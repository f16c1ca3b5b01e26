use proc_macro::TokenStream;

#[proc_macro]
pub fn doubled(number: TokenStream) -> TokenStream {
    (2 * number.to_string().parse::<u32>().unwrap()).to_string().parse().unwrap()
}
