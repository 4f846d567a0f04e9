// A library that is an MPI by its names alone, and a program that starts it.
#include <string.h>

#ifdef PROGRAM
int MPI_Init(int *count, char ***words);
int main(void) { return MPI_Init(0, 0); }
#else
int MPI_Init(int *count, char ***words) { return 0; }
int PMPI_Get_library_version(char *name, int *length) {
  *length = strlen(strcpy(name, "Other MPI 2.1\nbuilt today"));
  return 0;
}
#endif
