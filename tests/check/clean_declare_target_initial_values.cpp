// Variables start alike on both sides, though addresses differ and constructors run on each.
// no-notes
struct Table {
  int squares[32];
  const char *name;
  Table() : name("squares") {
    for (int i = 0; i < 32; i++)
      squares[i] = i * i;
  }
};

#pragma omp declare target
const char *word = "word";
int updated;
Table table;
#pragma omp end declare target

int main() {
  int sum;
  updated = 6;
#pragma omp target update to(updated)
#pragma omp target map(from : sum)
  sum = *word + *table.name + table.squares[2] + updated;
  return sum != *word + *table.name + 10;
}
