// Answers one view with what it finds in its working folder.
#include <dirent.h>
#include <errno.h>
#include <stdio.h>

int main(int argc, char **argv) {
  getchar();
  char text[8] = {0};
  FILE *book = fopen("tables/book.txt", "r");
  fseek(book, -2, SEEK_END);
  fread(text, 1, sizeof text - 1, book);
  int refused = !fopen("notes.txt", "w") && errno == EROFS, listed = 0;
  DIR *folder = opendir(".");
  for (struct dirent *item; (item = readdir(folder));) listed += item->d_name[0] != '.';
  printf("%s %d %d %s\n", text, refused, listed, argv[argc - 1]);
}
