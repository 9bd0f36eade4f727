#ifndef PARTLY
#define PARTLY
first_time;
#endif
every_time;
