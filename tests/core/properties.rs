//! Seeded property tests: the same cases on every run.

use jev_pilot::control::{Action, Gesture, Redactor, Verb};
use jev_pilot::decide::literal::plain_meaning;
use jev_pilot::decide::wording::spans;
use jev_pilot::decide::{Choice, Gate, Instruction, Judgement, Ranking, Scored, Values, Verdict};
use jev_pilot::pilot::Plan;
use jev_pilot::screen::{Id, Role};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::scene::*;

fn goal() -> impl Strategy<Value = String> {
    let words = "set click type append Name Save to in into and then , . ; \" ' “ ” \\ \n 1. 2) - {a} { } don't if the 12 * ( ) é 東 🙂 = : ctrl+s >";
    let word = prop::sample::select(words.split(' ').collect::<Vec<_>>());
    prop::collection::vec((word, prop::sample::select(vec![" ", " ", " ", ""])), 0..16)
        .prop_map(|parts| parts.iter().flat_map(|(word, gap)| [*word, *gap]).collect())
}

fn judgement(ps: &[f64], fits: f64) -> Judgement {
    let choice = |at: usize| Choice {
        action: Action::new(Gesture::Click, Id::of(at)),
        needs_text: false,
        outcome: at as u64,
        risky: false,
    };
    let scored = ps.iter().enumerate().map(|(at, &p)| Scored { p, item: Some(choice(at)), label: String::new() });
    Judgement::of(Verb::Click, fits, Ranking(scored.collect()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_goal_gives_a_plan_that_invents_no_text(goal in goal()) {
        let window = snapshot(form());
        let plan = Plan::new(std::slice::from_ref(&goal));
        prop_assert!(!plan.instructions.is_empty());
        for instruction in &plan.instructions {
            let (_, _, _) = (instruction.hints(), instruction.is_command(), plain_meaning(instruction, &Values::default(), &window));
            for span in spans(instruction).iter().filter(|_| !goal.contains('\\')) {
                prop_assert!(span.split_whitespace().all(|word| goal.contains(word.trim_end_matches(['.', ',']))), "{span:?} in {goal:?}");
            }
        }
    }

    #[test]
    fn a_quoted_literal_survives_splitting_and_reading(literal in "[ a-z.,;'é東\n]{0,12}( then click Delete note)?") {
        let plan = Plan::new(&[format!("set Name to \"{literal}\" and click Save")]);
        prop_assert_eq!(plan.instructions.len(), 2);
        let action = plain_meaning(&plan.instructions[0], &Values::default(), &snapshot(form())).unwrap();
        prop_assert_eq!(action.text.as_ref().unwrap().shown(), literal);
    }

    #[test]
    fn a_negated_instruction_never_acts(goal in goal(), negation in prop::sample::select(vec!["don't", "Do not", "never", "if it is empty,"])) {
        let instruction = Instruction::new(&format!("{negation} {goal}"));
        prop_assert_eq!(plain_meaning(&instruction, &Values::default(), &snapshot(form())), None);
    }

    #[test]
    fn ids_are_unique_and_never_move_to_another_row(names in prop::collection::vec("[ab]{1,2}", 1..8), turn in 0usize..8) {
        let table = |names: &[String]| snapshot(vec![group(Role::Table, "", names.iter().map(|name| row(name, vec![button("Edit"), button("Edit")])).collect())]);
        let mut turned = names.clone();
        turned.rotate_left(turn % names.len());
        let (before, after) = (table(&names), table(&turned));
        for element in before.all() {
            prop_assert!(before.get(element.id()) == Some(element));
            prop_assert_eq!(element.id().to_string().parse(), Ok(element.id()));
            prop_assert!(after.get(element.id()).is_none_or(|now| (now.context(), now.label()) == (element.context(), element.label())));
        }
    }

    #[test]
    fn the_gate_acts_exactly_where_it_says(first in 0u32..=100, second in 0u32..=100, fits in 0u32..=100) {
        let second = second.min(100 - first);
        let verdict = Gate::default().weigh(&judgement(&[first, second].map(|p| f64::from(p) / 100.0), f64::from(fits) / 100.0), true);
        prop_assert_eq!(matches!(verdict, Verdict::Act(_)), fits >= 70 && (first >= 80 || (first >= 50 && first >= 2 * second)));
    }

    #[test]
    fn no_choice_passes_below_the_minimum_confidence(p in 0.0..=1.0, floor in 0.0..=1.0) {
        let verdict = Gate::with_min_confidence(floor).weigh(&judgement(&[p, 0.0], 1.0), true);
        prop_assert!(p + 1e-6 >= floor || !matches!(verdict, Verdict::Act(_)));
    }

    #[test]
    fn no_secret_survives_redaction(secrets in prop::collection::vec("[abé]{1,4}", 1..3), screen in "[abé ]{0,24}") {
        let mut redactor = Redactor::default();
        secrets.iter().for_each(|secret| redactor.add("X", secret));
        let clean = redactor.redact(&screen);
        prop_assert!(secrets.iter().all(|secret| !clean.contains(secret)), "{clean}");
    }
}
