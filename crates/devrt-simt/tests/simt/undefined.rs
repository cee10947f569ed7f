//! A bit of a result that counts as defined is the same whatever the undefined bits of the inputs are.

use std::array::from_fn;

use devrt_simt::{Comparison, Integer, Operation, Test, Undefined, low_bits};
use fastrand::Rng;

/// Often small, or a field of bits.
fn awkward(random: &mut Rng) -> u64 {
    let field = low_bits(random.u32(..65)) << random.u32(..64);
    let choices = [0, random.u64(..70), field, random.u64(..)];
    random.choice(choices).unwrap()
}

/// Gives how often a result was partly defined although an input was not. `width` has its bits.
fn trial(operation: Operation, width: u64) -> usize {
    let random = &mut Rng::with_seed(0);
    // A truth table is always a constant.
    let doubtful = operation.arity() - usize::from(operation == Operation::LookUp);
    let mut spared = 0;
    for _ in 0..3000 {
        let values: [u64; 4] = from_fn(|_| awkward(random));
        let inputs: [_; 4] = from_fn(|index| Undefined {
            bits: awkward(random) * u64::from(index < doubtful && random.bool()),
            computed: 0,
        });
        let result = operation.undefined(values, inputs);
        assert_eq!(result.computed & !result.bits, 0, "{operation}");
        let steers = operation.steering_inputs(inputs);
        let others = from_fn(|index| values[index] ^ (random.u64(..) * u64::from(!steers[index])));
        assert_eq!(operation.undefined(others, inputs), result, "{operation}");
        for noise in [0, u64::MAX, random.u64(..), random.u64(..)] {
            let others = from_fn(|index| values[index] ^ noise & inputs[index].bits);
            let changed = operation.evaluate(values) ^ operation.evaluate(others);
            let missed = changed & !result.bits & width;
            assert_eq!(missed, 0, "{operation} of {values:x?} with {inputs:x?}");
        }
        match inputs.iter().any(|input| input.bits != 0) {
            true => spared += usize::from(!result.bits & width != 0),
            false => assert_eq!(result, Undefined::NONE, "{operation}"),
        }
    }
    spared
}

#[test]
fn defined_bits_depend_on_no_undefined_ones() {
    use Operation::*;
    let any_width = [
        Copy,
        Select,
        Add,
        Subtract,
        Not,
        And,
        Or,
        Xor,
        LookUp,
        ShiftLeft,
        InsertField,
        JoinWords,
        PermuteBytes,
        PickBytes,
    ];
    let mut operations = Vec::from(any_width.map(|operation| (operation, u64::MAX)));
    for int in [
        Integer::new(16, true),
        Integer::U32,
        Integer::S32,
        Integer::U64,
    ] {
        let whole = [Multiply, MultiplyAdd, Extend, ShiftRight, ExtractField];
        operations.extend(whole.map(|operation| (operation(int), u64::MAX)));
        operations.extend([Minimum, Maximum].map(|operation| (operation(int), int.mask())));
        let tests = [Test::Equal, Test::Less, Test::LessOrEqual];
        operations.extend(tests.map(|test| (Compare(Comparison::of(test, int)), u64::MAX)));
    }
    for (operation, width) in operations {
        let spared = trial(operation, width);
        assert!(spared > 100, "{operation} spared bits {spared} times");
    }
}
