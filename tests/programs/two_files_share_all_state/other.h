#pragma omp declare target
int max_threads(void);
void set_threads(int count);
int in_final(void);
void dynamic_loop(int *runs, int n);
void in_order(int *next, int i);
int sum_in_region(const int *values, int n);
#pragma omp end declare target

int kernel_of_other_file(void);
