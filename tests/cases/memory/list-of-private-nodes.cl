/*!
[config]
name: list of private nodes
clc_version_min: 12
dimensions: 1
global_size: 3 0 0
local_size: 3 0 0
[test]
name: list of private nodes
kernel_name: k
arg_out: 0 buffer int[3] 21 721 8721
!*/
// Exercises: a linked list of private nodes is built by a callee and walked.
typedef struct Node { struct Node *next; int value; } Node;
__attribute__((noinline)) Node *push(Node *head, Node *node, int value) {
    node->next = head;
    node->value = value;
    return node;
}
kernel void k(global int *out) {
    int g = get_global_id(0), digits = 0;
    Node first, second, more[2];
    Node *head = push(push(0, &first, 1), &second, 2);
    for (int i = 0; i < g; i++)
        head = push(head, &more[i], 7 + i);
    for (Node *node = head; node; node = node->next)
        digits = digits * 10 + node->value;
    out[g] = digits;
}
