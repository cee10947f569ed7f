//! Each rule for lines gives just what its operation gives lane by lane.

use std::array::from_fn;

use devrt_simt::{Apply, Comparison, Integer, LaneFunction, Line, LineRule, Operation, Test};
use fastrand::Rng;

/// Gives how often the rule served.
struct Trial(Operation);

impl Apply for Trial {
    type Output = usize;

    fn simple_on_lines<const N: usize>(
        self,
        function: impl LaneFunction<N>,
        rule: impl LineRule<N>,
    ) -> usize {
        let random = &mut Rng::with_seed(0);
        let mut served = 0;
        for _ in 0..20_000 {
            let inputs: [Line; N] = from_fn(|_| awkward_line(random));
            let Some(line) = rule(inputs) else { continue };
            for lane in 0..Line::LANES {
                let expected = function(inputs.map(|input| input.at(lane)));
                assert_eq!(
                    line.at(lane),
                    expected,
                    "{} of {inputs:x?} in lane {lane}",
                    self.0
                );
            }
            served += usize::from(inputs.iter().any(|input| input.step != 0));
        }
        served
    }
}

/// Often near a place where an integer of some width wraps, with noise above it.
fn awkward_line(random: &mut Rng) -> Line {
    let number = |random: &mut Rng| {
        let edge = 1_u64.unbounded_shl(random.choice([5, 15, 16, 31, 32, 63, 64, 64, 64]).unwrap());
        let offsets = [0, -1, random.i64(-8..8), random.i64(-300..300)];
        let noise = if random.u8(..8) == 0 {
            random.u64(..) << 32
        } else {
            0
        };
        edge.wrapping_add_signed(random.choice(offsets).unwrap()) ^ noise
    };
    let steps = [0, 0, 0, 1, u64::MAX, 1 << random.u32(..64), number(random)];
    Line::new(number(random), random.choice(steps).unwrap())
}

#[test]
fn a_rule_gives_what_each_lane_would() {
    use Operation::*;
    let mut operations = vec![
        Copy, Select, Add, Subtract, Not, And, Or, ShiftLeft, JoinWords,
    ];
    operations.extend([Carry(Integer::U32), Borrow(Integer::U32)]);
    for int in [16, 32, 64]
        .into_iter()
        .flat_map(|width| [false, true].map(|signed| Integer::new(width, signed)))
    {
        let sized = [
            Multiply,
            MultiplyAdd,
            MultiplyHigh,
            Divide,
            Remainder,
            Minimum,
            Maximum,
            Extend,
            ShiftRight,
        ];
        operations.extend(sized.map(|operation| operation(int)));
        for test in [Test::Equal, Test::Less] {
            operations.extend(
                [false, true].map(|flips| Compare(Comparison::of(test, int).negated_if(flips))),
            );
        }
    }
    for operation in operations {
        let served = operation.apply(Trial(operation));
        assert!(
            served > 100,
            "the rule of {operation} served {served} times"
        );
    }
}
