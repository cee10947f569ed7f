// A class whose arrays live on the device, with parameters that the host changes between steps.
#include <vector>

#pragma omp declare target
int gravity;
#pragma omp end declare target

struct Particles {
  int count, *place, *speed;

  Particles(int count) : count(count), place(new int[count]), speed(new int[count]) {
    for (int i = 0; i < count; i++)
      place[i] = i, speed[i] = i % 5;
    int *x = place, *v = speed;
#pragma omp target enter data map(to : x[0 : count]) map(to : v[0 : count])
  }

  ~Particles() {
    int *x = place, *v = speed;
#pragma omp target exit data map(delete : x[0 : count], v[0 : count])
    delete[] place, delete[] speed;
  }

  void move() {
    int n = count, *x = place, *v = speed, pull;
#pragma omp target teams distribute parallel for private(pull)
    for (int i = 0; i < n; i++) {
      pull = gravity * (i % 3);
      v[i] += pull;
      x[i] += v[i] + pull;
    }
  }

  // The speeds are present, so only `always` sends them.
  void restart(int value) {
    int n = count, *x = place, *v = speed;
    for (int i = 0; i < n; i++)
      v[i] = value;
#pragma omp target teams distribute parallel for map(always, to : v[0 : n])
    for (int i = 0; i < n; i++)
      x[i] += v[i];
  }

  long reverse_speeds() {
    int n = count, *v = speed;
#pragma omp target teams distribute parallel for map(always, from : v[0 : n])
    for (int i = 0; i < n; i++)
      v[i] = -v[i];
    long sum = 0;
    for (int i = 0; i < n; i++)
      sum += v[i];
    return sum;
  }

  void shift_after(int first) {
    int n = count, *x = place;
#pragma omp target update from(x[0 : n])
    x[0] = x[1] + first;
#pragma omp target teams distribute parallel for map(always, tofrom : x[0 : n])
    for (int i = 0; i < n; i++)
      x[i] += 1;
  }

  void weigh(const int *mass, int *moment) {
    int n = count, *x = place;
    // The places are present, so their clause copies nothing.
#pragma omp target teams distribute parallel for map(always, to : mass[0 : n]) map(to : x[0 : n]) \
    map(from : moment[0 : n])
    for (int i = 0; i < n; i++)
      moment[i] = mass[i] * x[i];
  }
};

int main() {
  const int n = 200;
  Particles all(n);
  gravity = 2;
#pragma omp target update to(gravity)
  all.move();
  gravity = 3;
#pragma omp target update to(gravity)
  all.move();
  all.restart(7);
  bool is_right = all.reverse_speeds() == -7 * n;
  all.shift_after(100);
  std::vector<int> mass(n, 2), moment(n);
  all.weigh(mass.data(), moment.data());
  auto expected = [](int i) { return i + 2 * (i % 5) + 12 * (i % 3) + 8; };
  is_right &= all.place[0] == expected(1) + 100;
  for (int i = 1; i < n; i++)
    is_right &= all.place[i] == expected(i) && moment[i] == 2 * expected(i);
  return !is_right;
}
