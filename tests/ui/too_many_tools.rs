use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, DeepSeekTool)]
struct Ping;

#[derive(Toolset)]
enum Tools {
    T0(Ping), T1(Ping), T2(Ping), T3(Ping), T4(Ping), T5(Ping), T6(Ping), T7(Ping),
    T8(Ping), T9(Ping), T10(Ping), T11(Ping), T12(Ping), T13(Ping), T14(Ping), T15(Ping),
    T16(Ping), T17(Ping), T18(Ping), T19(Ping), T20(Ping), T21(Ping), T22(Ping), T23(Ping),
    T24(Ping), T25(Ping), T26(Ping), T27(Ping), T28(Ping), T29(Ping), T30(Ping), T31(Ping),
    T32(Ping), T33(Ping), T34(Ping), T35(Ping), T36(Ping), T37(Ping), T38(Ping), T39(Ping),
    T40(Ping), T41(Ping), T42(Ping), T43(Ping), T44(Ping), T45(Ping), T46(Ping), T47(Ping),
    T48(Ping), T49(Ping), T50(Ping), T51(Ping), T52(Ping), T53(Ping), T54(Ping), T55(Ping),
    T56(Ping), T57(Ping), T58(Ping), T59(Ping), T60(Ping), T61(Ping), T62(Ping), T63(Ping),
    T64(Ping), T65(Ping), T66(Ping), T67(Ping), T68(Ping), T69(Ping), T70(Ping), T71(Ping),
    T72(Ping), T73(Ping), T74(Ping), T75(Ping), T76(Ping), T77(Ping), T78(Ping), T79(Ping),
    T80(Ping), T81(Ping), T82(Ping), T83(Ping), T84(Ping), T85(Ping), T86(Ping), T87(Ping),
    T88(Ping), T89(Ping), T90(Ping), T91(Ping), T92(Ping), T93(Ping), T94(Ping), T95(Ping),
    T96(Ping), T97(Ping), T98(Ping), T99(Ping), T100(Ping), T101(Ping), T102(Ping), T103(Ping),
    T104(Ping), T105(Ping), T106(Ping), T107(Ping), T108(Ping), T109(Ping), T110(Ping), T111(Ping),
    T112(Ping), T113(Ping), T114(Ping), T115(Ping), T116(Ping), T117(Ping), T118(Ping), T119(Ping),
    T120(Ping), T121(Ping), T122(Ping), T123(Ping), T124(Ping), T125(Ping), T126(Ping), T127(Ping),
    OneMore(Ping),
}

fn main() {}
