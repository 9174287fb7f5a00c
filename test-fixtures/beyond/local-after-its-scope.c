int main(void) {
    int *kept;
    {
        int local = 1;
        kept = &local;
    }
    return *kept - 1;
}
