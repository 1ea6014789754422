// The marks are those of constructs.c. Two instances of a template are one region.
#include <cstdio>
#include <vector>

namespace physics
{
template <typename T> struct Solver {
    std::vector<T> cells = std::vector<T>(1000, 1);

    __attribute__((noinline)) void relax(T factor)
    {
#pragma omp parallel for /* @ parallel for 2 */
        for (std::size_t i = 0; i < cells.size(); i++)
            cells[i] *= factor;
    }
};
} // namespace physics

int main()
{
    physics::Solver<float> single;
    physics::Solver<double> twice;
    single.relax(2);
    twice.relax(3);
    std::printf("%g\n", single.cells[5] + twice.cells[7]);
}
