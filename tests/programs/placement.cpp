// Containers allocate and first touch their memory deep in the standard library.
#include <cstdio>
#include <vector>

int main()
{
    const std::vector<double> cells(1 << 21, 1.0); // allocation
    double total = 0;
    for (int round = 0; round < 10; round++) {
#pragma omp parallel for reduction(+ : total)
        for (std::size_t i = 0; i < cells.size(); i++)
            total += cells[i];
    }
    std::printf("%g\n", total);
}
