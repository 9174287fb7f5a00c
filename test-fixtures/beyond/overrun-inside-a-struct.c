int main(int argc, char **argv) {
    struct { char name[4]; int id; } record = {"", 0};
    record.name[3 + argc] = 1;
    return 0;
}
