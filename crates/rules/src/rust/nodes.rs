//! Writes `gisel/Opcodes.td`: a node for each generic opcode with a fixed list of operands, named as the opcode is.

use gisel_opcodes::{GenericDesc, Opcode, Props, Traits};

use super::put;

pub fn text() -> String {
    let mut out = String::new();
    for desc in Opcode::all().map(Opcode::desc) {
        if desc.props.contains(Props::GENERIC) && !desc.shape.0.contains(['?', 'a', 'k', 'n', 'x']) {
            write_node(desc, &mut out);
        }
    }
    out
}

/// A pattern has as few operands as the shape allows, and no access.
fn fixed_letters(letters: &str) -> Vec<char> {
    let mut fixed = Vec::new();
    for letter in letters.chars() {
        match letter {
            '*' => _ = fixed.pop(),
            'm' => {}
            _ => fixed.push(letter),
        }
    }
    fixed
}

fn write_node(desc: &GenericDesc, out: &mut String) {
    let (results, mut inputs) = (fixed_letters(desc.shape.results()), fixed_letters(desc.shape.inputs()));
    let mut order = Vec::new();
    // A pattern has the predicate last.
    if matches!(inputs.first(), Some('c' | 'd')) {
        inputs.rotate_left(1);
        order.extend((1..inputs.len()).chain([0]));
    }
    let constraints = constraints(&[&results[..], &inputs].concat(), desc.traits.contains(Traits::LANEWISE));
    let profile = format!("SDTypeProfile<{}, {}, [{}]>", results.len(), inputs.len(), constraints.join(", "));
    let properties = match desc.props {
        props if props.contains(Props::COMMUTATIVE) => "SDNPCommutative",
        _ if desc.shape.inputs().ends_with('m') => "SDNPMemOperand",
        _ => "",
    };
    let name = desc.name;
    put!(out, "def {name} : SDNode<{name:?}, {profile}, [{properties}]> {{ let InputOrder = {order:?}; }}");
}

fn constraints(letters: &[char], is_lanewise: bool) -> Vec<String> {
    let mut all = Vec::new();
    for (index, &letter) in letters.iter().enumerate() {
        let is_typed = letter.is_ascii_uppercase();
        if let Some(first) = letters[..index].iter().position(|&earlier| is_typed && earlier == letter) {
            all.push(format!("SDTCisSameAs<{first}, {index}>"));
            continue;
        }
        // Selection sees a pointer as an integer.
        match letter {
            'I' | 'J' | 'A' | 'B' | 'O' | 'P' | 'Q' | 'i' => all.push(format!("SDTCisInt<{index}>")),
            'F' | 'G' => all.push(format!("SDTCisFP<{index}>")),
            'p' | '#' => all.push(format!("SDTCisVT<{index}, i64>")),
            'b' | 'c' | 'd' | 's' => all.push(format!("SDTCisVT<{index}, OtherVT>")),
            _ => {}
        }
        if is_lanewise && is_typed && index > 0 {
            all.push(format!("SDTCisSameNumEltsAs<0, {index}>"));
        }
    }
    all
}
