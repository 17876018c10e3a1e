/* Which symbols the names of --function mean. */
#include "support/support.h"
#include "symbol/function_name.h"

#define RUST_HASH "17h0123456789abcdefE"

static void names_match_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        const char *symbol, *name;
        enum dc_name_match match;
    } cases[] = {
        {"parse", "parse", DC_MATCHES_WHOLE},
        {"reparse", "parse", DC_NO_MATCH},
        {"parse_all", "parse", DC_NO_MATCH},
        {"parse.constprop.0.isra.0", "parse", DC_MATCHES_WHOLE},
        {"parse.part.0", "parse", DC_MATCHES_WHOLE},
        {"parse.cold", "parse", DC_NO_MATCH},
        {"main.parse", "main.parse", DC_MATCHES_WHOLE},

        {"_ZN3geo4Grid4fillEi", "_ZN3geo4Grid4fillEi", DC_MATCHES_WHOLE},
        {"_ZN3geo4Grid4fillEi", "geo::Grid::fill", DC_MATCHES_WHOLE},
        {"_ZN3geo4Grid4fillEi", "geo::Grid::fill(int)", DC_MATCHES_WHOLE},
        {"_ZN3geo4Grid4fillEi", "geo::Grid::fill(long)", DC_NO_MATCH},
        {"_ZN3geo4Grid4fillEi", "Grid::fill", DC_MATCHES_END},
        {"_ZN3geo4Grid4fillEi", "fill", DC_MATCHES_END},
        {"_ZN3geo4Grid4fillEi", "rid::fill", DC_NO_MATCH},
        {"_ZN3geo4Grid4fillEi", "Grid", DC_NO_MATCH},
        {"_ZThn8_N3geo4Grid4fillEi", "fill", DC_NO_MATCH},
        {"_ZNK3geo4Grid4fillEPKc", "geo::Grid::fill(char const *) const", DC_MATCHES_WHOLE},
        {"_ZNK3geo4Grid4fillEPKc", "geo::Grid::fill(const char *)", DC_MATCHES_WHOLE},
        {"_ZN3geo4GridltERKS0_", "geo::Grid::operator<", DC_MATCHES_WHOLE},
        {"_ZN3geo4GridclEv", "Grid::operator()", DC_MATCHES_END},
        {"_ZN3geo4GridD2Ev", "geo::Grid::~Grid", DC_MATCHES_WHOLE},
        {"_ZN3geo4Grid5labelB5cxx11Ev", "geo::Grid::label", DC_MATCHES_WHOLE},
        {"_ZN3geo5scaleIiEET_S1_", "geo::scale", DC_MATCHES_WHOLE},
        {"_ZN3geo5scaleIiEET_S1_", "geo::scale<int>", DC_MATCHES_WHOLE},
        {"_ZN3geo5scaleIiEET_S1_", "int geo::scale<int>(int)", DC_MATCHES_WHOLE},
        {"_ZN3geo5scaleIiEET_S1_", "geo::scale<double>", DC_NO_MATCH},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back", DC_MATCHES_WHOLE},
        {"_ZN12_GLOBAL__N_13hotEv", "hot", DC_MATCHES_END},

        {"_ZN4demo3hot" RUST_HASH, "demo::hot", DC_MATCHES_WHOLE},
        {"_ZN4demo3hot" RUST_HASH, "hot", DC_MATCHES_END},
        {"_ZN4demo3hot" RUST_HASH ".llvm.123", "demo::hot", DC_MATCHES_WHOLE},
        {"_ZN4demo3hot28_$u7b$$u7b$closure$u7d$$u7d$" RUST_HASH, "hot", DC_NO_MATCH},
        {"_ZN4demo13Grid$LT$T$GT$4fill" RUST_HASH, "demo::Grid::fill", DC_MATCHES_WHOLE},
        {"_ZN42_$LT$demo..Grid$u20$as$u20$demo..Shape$GT$4area" RUST_HASH, "Grid::area",
         DC_MATCHES_END},
        {"_ZN42_$LT$demo..Grid$u20$as$u20$demo..Shape$GT$4area" RUST_HASH,
         "<demo::Grid as demo::Shape>::area", DC_MATCHES_WHOLE},
        {"_RNvCs1234_4demo3hot", "demo::hot", DC_MATCHES_WHOLE},
        {"_RINvCs1234_4demo3hotmEB2_", "demo::hot", DC_MATCHES_WHOLE},
        {"_RNvMCs1234_4demoNtB2_4Grid4fill", "demo::Grid::fill", DC_MATCHES_WHOLE},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const struct dc_function_name name = dc_function_name(test_pool(), cases[i].name);
        enum dc_name_match match = dc_function_name_match(test_pool(), &name, cases[i].symbol);
        if (match != cases[i].match)
            fail_msg("%s against %s gives %d", cases[i].name, cases[i].symbol, match);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_match_as_people_write_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
