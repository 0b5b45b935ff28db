//! The portable emoji names.

const NAMES: &str = "\
    100 thumbs_up thumbs_down clap wave pray muscle ok_hand point_up point_down point_left point_right
    raised_hands shrug facepalm heart smile laugh thinking sad cry angry love_eyes cool wink surprised
    worried confused neutral sleeping sick mind_blown relieved grimace rolling_eyes hug zany check x
    question exclamation warning stop info fire star sparkles lightning boom eyes green_circle yellow_circle
    red_circle blue_circle white_circle black_circle rocket party confetti balloon gift trophy medal
    lightbulb gear wrench hammer bug link lock unlock key pin memo clipboard calendar clock hourglass bell
    megaphone speech_bubble email inbox outbox package folder file chart_up chart_down coffee pizza beer
    arrow_up arrow_down arrow_left arrow_right refresh sun cloud rain snow rainbow";

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split_whitespace()
}
