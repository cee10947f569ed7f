//! Sequences of instructions that one op can stand for, with the same result.
//!
//! LLVM makes a dozen instructions of a division or a square root. They are all lowered, but the last
//! takes its result from one op if every step before it was the expected one. The passes then drop
//! the steps that nothing else reads.

use devrt_simt::{Arithmetic, Comparison, Format, Ieee, Operation, Scalar, Value};

use super::Alu;
use super::mode::NEAREST;

/// The bits of [`Ieee::IsOfClass`] for the zeros and for plus infinity.
const ZERO_OR_INFINITY: u64 = 0x260;

/// Looks up steps in one format.
#[derive(Clone, Copy)]
struct Steps<'s, 'a, 'l>(&'s Alu<'a, 'l>, Format);

impl Steps<'_, '_, '_> {
    fn of(self, function: Ieee, inputs: &[Value]) -> Option<Value> {
        self.0
            .find(Operation::Ieee(function, self.1, NEAREST), inputs)
    }

    fn calculated(self, arithmetic: Arithmetic, inputs: &[Value]) -> Option<Value> {
        self.of(Ieee::Arithmetic(arithmetic), inputs)
    }

    fn fma(self, a: Value, b: Value, c: Value) -> Option<Value> {
        self.calculated(Arithmetic::Fused, &[a, b, c])
    }

    fn flushed(self, value: Value) -> Option<Value> {
        self.0.find(Operation::Flush(self.1), &[value])
    }
}

impl Alu<'_, '_> {
    /// `top / bottom`, if `v_div_fixup` is given the quotient that Newton's method found.
    pub(super) fn whole_division(
        &mut self,
        format: Format,
        [quotient, bottom, top]: [Value; 3],
    ) -> Option<Value> {
        let (one, sign) = (self.number(format.one()), self.number(format.sign_bit()));
        let steps = Steps(self, format);
        let divisor = steps.of(Ieee::ScaleForDivision, &[bottom, bottom, top])?;
        let dividend = steps.of(Ieee::ScaleForDivision, &[top, bottom, top])?;
        let negated = self.find(Operation::Xor, &[divisor, sign])?;
        let inverted = |value| steps.calculated(Arithmetic::Divide, &[one, value]);
        let refined = |inverse| steps.fma(steps.fma(negated, inverse, one)?, inverse, inverse);
        let inverse = match format {
            Format::F64 => refined(refined(inverted(divisor)?)?)?,
            _ => refined(steps.flushed(inverted(steps.flushed(divisor)?)?)?)?,
        };
        let remainder = |guess| steps.fma(negated, guess, dividend);
        let mut guess = steps.calculated(Arithmetic::Multiply, &[dividend, inverse])?;
        if format == Format::F32 {
            guess = steps.fma(remainder(guess)?, inverse, guess)?;
        }
        let is_scaled = steps.of(Ieee::IsQuotientScaled, &[bottom, top])?;
        let last = steps.of(
            Ieee::UnscaleQuotient,
            &[remainder(guess)?, inverse, guess, is_scaled],
        )?;
        let divide = Ieee::Arithmetic(Arithmetic::Divide);
        (last == quotient).then(|| self.ieee(divide, format, &[top, bottom]))
    }

    /// What `root` equals, if it is the square root that Goldschmidt's method found for a double
    /// which had been scaled into range. That is no number for zero and for infinity.
    pub(super) fn whole_root(&mut self, root: Value) -> Option<Value> {
        let format = Format::F64;
        let (half, sign) = (self.number(0.5_f64.bits()), self.number(format.sign_bit()));
        let (one, steps) = (self.number(format.one()), Steps(self, format));
        // The last step is `fma(fma(-guess, guess, square), halved_inverse, guess)`.
        let mut factors = self.origin(root)?.1.into_iter().take(2);
        let square = factors.find_map(|factor| {
            let square = *self.origin(factor)?.1.get(2)?;
            (self.origin(square)?.0 == Operation::Ieee(Ieee::Scale, format, NEAREST))
                .then_some(square)
        })?;
        let negated = |value| self.find(Operation::Xor, &[value, sign]);
        let exact = steps.calculated(Arithmetic::SquareRoot, &[square])?;
        let inverse = steps.calculated(Arithmetic::Divide, &[one, exact])?;
        let guess = steps.calculated(Arithmetic::Multiply, &[square, inverse])?;
        let halved = steps.calculated(Arithmetic::Multiply, &[inverse, half])?;
        let error = steps.fma(negated(halved)?, guess, half)?;
        let halved = steps.fma(halved, error, halved)?;
        let refined = |guess| steps.fma(steps.fma(negated(guess)?, guess, square)?, halved, guess);
        if refined(refined(steps.fma(guess, error, guess)?)?)? != root {
            return None;
        }
        let (classes, invalid) = (self.number(ZERO_OR_INFINITY), self.number(format.invalid()));
        let is_invalid = self.ieee(Ieee::IsOfClass, format, &[square, classes]);
        Some(self.select(is_invalid, invalid, exact))
    }

    /// The number of which a float is the negative.
    pub(super) fn negative_of(&self, format: Format, value: Value) -> Option<Value> {
        let (operation, inputs) = self.origin(value)?;
        let flips_sign =
            operation == Operation::Xor && self.wave.known(inputs[1]) == Some(format.sign_bit());
        flips_sign.then(|| inputs[0])
    }

    /// For a predicate that was made a number, only to be compared with one.
    pub(super) fn recovered_predicate(
        &mut self,
        comparison: Comparison,
        pair: [Value; 2],
    ) -> Option<Value> {
        let side = pair.iter().position(|&it| self.wave.known(it).is_none())?;
        let other = self.wave.known(pair[1 - side])?;
        // Only `v_cndmask` leaves a choice to be remembered, so this is by a predicate.
        let (Operation::Select, choice) = self.origin(pair[side])? else {
            return None;
        };
        let holds = |value| {
            let mut inputs = [other; 4];
            inputs[side] = self.wave.known(value)?;
            Some(Operation::Compare(comparison).evaluate(inputs) != 0)
        };
        match (holds(choice[0])?, holds(choice[1])?) {
            (true, false) => Some(choice[2]),
            (false, true) => Some(self.compute(Operation::Not, &[choice[2]])),
            _ => None,
        }
    }
}
