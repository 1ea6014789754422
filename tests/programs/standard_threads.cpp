// The C++ library's threads, whose calls come through its headers.
#include <chrono>
#include <future>
#include <mutex>
#include <thread>

static std::mutex ledger_lock;

static void book_entries()
{
    for (int round = 0; round < 30; round++) {
        const std::lock_guard<std::mutex> hold(ledger_lock); // lock
        for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
             std::chrono::steady_clock::now() < end;)
            for (volatile int i = 0; i < 10000; i = i + 1) {
            }
    }
}

int main()
{
    std::promise<void> promise;
    std::thread clerk([&promise] { // start
        book_entries();
        std::this_thread::sleep_for(std::chrono::milliseconds(100)); // nap
        promise.set_value();
    });
    book_entries();
    promise.get_future().wait(); // future
    clerk.join();
}
