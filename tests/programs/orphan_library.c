/* A library with a construct but no team of its own. */
void add_to(int *sum, int amount);

void add_to(int *sum, int amount)
{
#pragma omp critical
    *sum += amount;
}
