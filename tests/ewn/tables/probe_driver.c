/* Runs ewn_tables.h over a file of positions, for the tests and for scripts/benchmark_training.py.
 *
 *     probe_driver FOLDER BOARD IN OUT [REPEATS]
 *
 * A row of IN is the cells, whether red is to move, and a die. A row of OUT is eight doubles: the
 * probe's status and value, and then the best move's status and its five members. It prints the
 * status of ewn_check_all and the error bound. With REPEATS, it also prints the least CPU seconds
 * that the probes took: one after the other, and then each waiting for the value before it.
 */
#include <time.h>

#include "ewn_tables.h"

static double least_seconds(const ewn_tables *tables, const unsigned char *rows, size_t count,
                            size_t cells, int repeats, double waits) {
    double least = 1e9, sum = 0, value = 0;
    while (repeats--) {
        clock_t start = clock();
        double seconds;
        for (size_t number = 0; number < count; number++) {
            /* `waits` is 0 or 0.5. The offset is always 0, but only the value can tell. */
            const unsigned char *row = rows + number * (cells + 2);
            if (waits > 0) row += (int)(value * waits);
            if (ewn_probe(tables, row, row[cells], &value) != EWN_OK) exit(1);
            sum += value;
        }
        seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < least) least = seconds;
    }
    return sum > 0 ? least : -1;
}

int main(int count, char **arguments) {
    int board = atoi(arguments[2]);
    size_t cells = (size_t)(board * board), most = 4000000, rows;
    ewn_tables *tables = ewn_open(arguments[1], board);
    FILE *in = fopen(arguments[3], "rb"), *out = fopen(arguments[4], "wb");
    unsigned char *all = (unsigned char *)malloc(most * (cells + 2));
    if (!tables || !in || !out || !all) return 1;
    rows = fread(all, cells + 2, most, in);
    for (const unsigned char *row = all; row < all + rows * (cells + 2); row += cells + 2) {
        double found[8] = {0, -1};
        ewn_move best = {0, 0, 0, 0, -1};
        found[0] = ewn_probe(tables, row, row[cells], &found[1]);
        found[2] = ewn_best_move(tables, row, row[cells], row[cells + 1], &best);
        found[3] = best.stone, found[4] = best.direction, found[5] = best.from, found[6] = best.to;
        found[7] = best.value;
        fwrite(found, sizeof found, 1, out);
    }
    printf("%d %.17g\n", (int)ewn_check_all(tables), ewn_error_bound(tables));
    for (int waits = 0; count > 5 && waits < 2; waits++)
        printf("%g\n", least_seconds(tables, all, rows, cells, atoi(arguments[5]), waits / 2.0));
    ewn_close(tables);
    free(all);
    return fclose(in) || fclose(out);
}
