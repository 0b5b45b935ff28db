//! The playground: a page on which you are the user.
