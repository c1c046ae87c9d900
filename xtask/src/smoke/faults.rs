//! Faults put in on purpose: each must fail its run, with a message that says which it was.

use super::{CONFORMANCE, Case, Expect};
use crate::pictures::EXACT;

pub fn cases() -> Vec<Case> {
    let faults: [(&str, &'static [&'static str]); 4] = [
        ("panic", &["on purpose"]),
        ("hang", &["hang:"]),
        ("bad-access", &["bad memory access", "CPU exception"]),
        ("wrong-picture", &["wrong picture:"]),
    ];
    let case = |(fault, texts)| {
        let expect = Expect::Failure(Box::new(Expect::Golden { name: "sprites".to_owned(), tolerance: EXACT }), texts);
        Case::new(&format!("fault-{fault}"), CONFORMANCE, expect).arguments(["fault", fault])
    };
    faults.map(case).into()
}
