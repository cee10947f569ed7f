// A member of `this`, the data of a vector, and an array that a mapper names.
#include <vector>

struct Span {
  int length;
  float *values;
};
#pragma omp declare mapper(Span span) map(span, span.values[0 : span.length])

struct Solver {
  double step = 0.5;
  int rounds = 0;

  double twice() {
    double result;
#pragma omp target map(from : result)
    result = 2 * step; // finding: stale-device "`solver`"
    return result;
  }
};

int main() {
  Solver solver;
  std::vector<float> weights(100, 1), others(100, 1);
  float *data = weights.data(), *alias = others.data(), first, second;
  Span span{100, others.data()};
#pragma omp target data map(to : solver, data[0 : 100], span)
  {
    solver.step = 4, weights[3] = 2, others[4] = 2;
#pragma omp target map(from : first)
    first = data[3]; // finding: stale-device "`data[0:100]`"
#pragma omp target map(from : second)
    second = alias[4]; // finding: stale-device "`span.values[0:span.length]`"
    first *= solver.twice();
  }
  return first != 1 || second != 1;
}
