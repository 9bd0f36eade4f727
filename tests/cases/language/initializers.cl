/*!
[config]
name: initializers
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: initializers
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 12 0
!*/
// Exercises: designators, elided braces, strings and compound literals, in functions and at program scope.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
typedef struct { int x, y; } Point;
typedef struct { Point corner[2]; char name[4]; union { float f; int i; }; } Shape;
#define SHAPES(one) { one, 2, 3, 4, "ab", 1.0f, [2] = { .corner[1].x = 5, 6, { 'z' }, .i = 7 }, { { { 8 } } } }
constant Shape fixed[] = SHAPES(1);
constant int ranges[] = { [0 ... 5] = 1, [2 ... 3] = 2, 3, [9] = 4 };
constant Point grid[2][3] = { [0 ... 1][1 ... 2].y = 7, [1][2] = { 1 } };
constant char exact[3] = "abc", braced[] = { "a" "\x62\0c" };
constant float4 splats[2] = { 1, (float4)((float2)(3, 2), 4, 5) * 2 };
constant int count_of = sizeof ranges / sizeof *ranges;
constant int derived[count_of - 8] = { (int)2.9f << 2, &ranges[7] - ranges };
constant char *constant words[] = { "zero", &"stone"[2], exact + 1 };
constant int *constant inside = &fixed[2].corner[1].y;
int sum(const Point *p, int count) {
    int total = 0;
    while (count--)
        total += p[count].x * p[count].y;
    return total;
}
kernel void k(global int *out, global const int *n) {
    Shape own[] = SHAPES(n[1]);
    CHECK(sizeof own == 4 * sizeof(Shape) && sizeof fixed == sizeof own);
    int differences = 0;
    for (uint i = 0; i < sizeof own; i++)
        differences += ((uchar *)own)[i] != ((constant uchar *)fixed)[i];
    CHECK(differences == 0 && own[n[0]].corner[1].x == 3 && own[0].name[1] == 'b' && own[0].f == 1);
    CHECK(own[n[2]].corner[1].y == 6 && own[2].name[0] == 'z' && own[2].i == 7 && own[3].corner[0].x == 8);
    CHECK(count_of == 10 && ranges[n[1]] == 1 && ranges[n[3]] == 2 && ranges[n[4]] == 3 && ranges[n[5]] == 1);
    CHECK(grid[n[0]][2].y == 7 && grid[n[1]][1].y == 7 && grid[n[1]][2].y == 0 && grid[n[1]][2].x == 1);
    CHECK(exact[n[2]] == 'c' && sizeof braced == 5 && braced[n[3]] == 'c');
    CHECK(splats[n[0]].w == 1 && splats[n[1]].x == 6 && derived[n[0]] == 8 && derived[n[1]] == 7);
    CHECK(words[n[1]][0] == 'o' && words[n[2]][0] == 'b' && *inside == 6 && __func__[n[0]] == 'k');
    CHECK(sum((Point[]){ { n[2], 3 }, { .y = 5, .x = n[4] } }, 2) == 26);
    Point *chosen = n[1] ? &(Point){ n[3] } : 0;
    chosen->y += 2;
    CHECK(sum(chosen, 1) == 6);
    Point pair[2] = { *chosen, [1] = { 9, 9 }, [1] = { n[4] } };
    CHECK(pair[0].y == 2 && pair[1].x == 4 && pair[1].y == 0);
    int total = 0;
    for (int turn = 0; turn < n[3]; turn++) {
        const int table[40] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, [39] = 40 };
        int changed[40] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17 }, fresh[3] = {};
        char text[8] = "hi";
        total += table[turn * 19 + 1] + changed[n[2]]++ + changed[n[7] * 5] + fresh[n[1]]++ + text[n[5]]++;
    }
    CHECK(total == 51);
}
