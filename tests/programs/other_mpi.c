/* An MPI library of no known kind, and with -DPROGRAM a program that uses it. */
int MPI_Init(int *argc, char ***argv);
int MPI_Send(const void *buffer, int count, const char *type, int peer, int tag, const char *comm);

#ifdef PROGRAM

int main(int argc, char **argv)
{
    return MPI_Init(&argc, &argv) + MPI_Send(argv, 1, "type", 2, 3, "comm");
}

#else

int MPI_Init(int *argc, char ***argv)
{
    return !argc || !argv;
}

int MPI_Send(const void *buffer, int count, const char *type, int peer, int tag, const char *comm)
{
    return !buffer || count + peer + tag != 6 || *type != 't' || *comm != 'c';
}

#endif
