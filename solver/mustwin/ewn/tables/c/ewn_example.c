/* Prints the value of a position, and the best move for each roll.
 *
 *     cc -O2 ewn_example.c -o ewn_example        or        cl /O2 ewn_example.c
 *     ewn_example FOLDER "...../.2.../..5.c/...a./...e. r"
 */
#include "ewn_tables.h"

int main(int count, char **arguments) {
    static const char *const directions[2][3] = {{"left", "up", "leftup"},
                                                 {"right", "down", "rightdown"}};
    unsigned char cells[25];
    int red_to_move = 0;
    int board = count == 3 ? ewn_parse(arguments[2], cells, &red_to_move) : 0;
    ewn_tables *tables = board ? ewn_open(arguments[1], board) : NULL;
    if (!tables) {
        fputs("usage: ewn_example FOLDER \"...../.2.../..5.c/...a./...e. r\"\n", stderr);
        return 2;
    }

    double value = 0;
    ewn_status status = ewn_probe(tables, cells, red_to_move, &value);
    if (status == EWN_OK) printf("value %.6f, to within %.1e\n", value, ewn_error_bound(tables));
    for (int die = 1; die <= 6 && status == EWN_OK; die++) {
        ewn_move best;
        status = ewn_best_move(tables, cells, red_to_move, die, &best);
        if (status == EWN_OK)
            printf("die %d: %d|%s %.6f\n", die, best.stone, directions[red_to_move][best.direction],
                   best.value);
    }
    if (status != EWN_OK) fprintf(stderr, "%s\n", ewn_status_text(status));
    ewn_close(tables);
    return status != EWN_OK;
}
